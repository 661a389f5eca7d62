"""Small bags in every format, of a wall at a known distance."""

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scenes import BASELINE, shifted_pair

from depth_core.geometry.cameras import OPTICAL_TO_BODY, Pinhole
from depth_core.messages.bag_types import BagTypes, typestore
from depth_core.messages.building import Builder

CAMERA = Pinhole(192, 96, 300.0, 300.0, 95.5, 47.5)
START, PERIOD = 1_600_000_000_000_000_000, 100_000_000
PAIR = shifted_pair(CAMERA.fx * BASELINE / 2, CAMERA.width, CAMERA.height)


def wall_messages(frames, namespace="/cam", frame_id="eye", compressed=False, extra=None):
    """Each is a topic, a time and a message. `extra` adds topics to a frame."""
    for frame in frames:
        stamp = START + frame * PERIOD
        build, base = Builder(BagTypes(), stamp, frame_id), Builder(BagTypes(), stamp, "base")
        messages = {}
        if frame == 0:
            mount = base.transform(frame_id, OPTICAL_TO_BODY)
            messages["/tf_static"] = base.make("tf2_msgs/TFMessage", transforms=[mount])
        for side, view, offset in zip(("left", "right"), PAIR, (0, -BASELINE), strict=True):
            if compressed:
                messages[f"{namespace}/{side}/image_rect/compressed"] = build.jpeg(view)
            else:
                messages[f"{namespace}/{side}/image_rect"] = build.image(view)
            messages[f"{namespace}/{side}/camera_info"] = build.camera_info(CAMERA, offset)
        for topic, message in (messages | (extra(build) if extra else {})).items():
            yield topic, stamp, message


def true_depth(metres, topic="/cam/truth/depth"):
    return lambda build: {topic: build.image(np.full((CAMERA.height, CAMERA.width), metres, np.float32))}


def write_bag(path, messages, storage="mcap", compression=None):
    store = typestore()
    if storage == "ros1":
        writer, definitions = rosbag1.Writer(path), get_typestore(Stores.ROS1_NOETIC)
        definitions.register(
            get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage")
        )
        writer.chunk_threshold = 100_000
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
    else:
        writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
        definitions = store
        if compression:
            writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    with writer:
        connections = {}
        for topic, time, message in messages:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=definitions)
            data = store.serialize_cdr(message, kind)
            writer.write(connections[topic], time, store.cdr_to_ros1(data, kind) if storage == "ros1" else data)
    return path
