"""ROS 1's messages as ROS 2's."""

from collections.abc import Callable
from functools import cache, partial

from rosbags.convert.converter import is_same_wireformat, migrate_bytes
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from depth_core.messages.bag_types import typestore

from .interface import Channel

RENAMED_TYPES = {"tf/msg/tfMessage": "tf2_msgs/msg/TFMessage"}  # from ROS 1's older names


def ros2_type(channel: Channel) -> str:
    return RENAMED_TYPES.get(channel.type_name, channel.type_name)


def is_readable(channel: Channel) -> bool:
    """Whether it has ROS 2's messages, or a type whose layout there is known."""
    return channel.ros1_definition is None or ros2_type(channel) in typestore().types


@cache
def converter(channel: Channel) -> Callable[[bytes], bytes | memoryview]:
    """By the bag's own definition, since a type such as Marker or Range has gained fields. Those stay empty."""
    if channel.ros1_definition is None:
        return bytes
    recorded = get_typestore(Stores.EMPTY)
    recorded.register(get_types_from_msg(channel.ros1_definition, channel.type_name))
    types = recorded, typestore(), channel.type_name, ros2_type(channel)
    if is_same_wireformat(*types):
        return partial(typestore().ros1_to_cdr, typename=ros2_type(channel))
    return partial(migrate_bytes, *types, {}, src_is2=False, dst_is2=True)
