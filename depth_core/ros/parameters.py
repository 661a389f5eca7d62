"""A node's settings as ROS parameters."""

from typing import Generic

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..errors import InputError
from ..settings import Group, Setting
from .launch_arguments import likely_meant

RCLPY_PARAMETERS = ("use_sim_time", "start_type_description_service")


class Parameters(Generic[Group]):
    """Declares every setting. A change is checked, and then replaces `current`, which is never altered in place."""

    def __init__(self, node: Node, group: type[Group]) -> None:
        """The node must have declared its overrides automatically, which is the public way to list them."""
        given = {name: node.get_parameter(name).value for name in node.get_parameters_by_prefix("")}
        for name in given.keys() - RCLPY_PARAMETERS:
            node.undeclare_parameter(name)
        for name in given.keys() - group.model_fields.keys():
            # Other names may be meant for another node that shares the file.
            if meant := likely_meant(name, group.model_fields):
                raise InputError(f"there is no parameter {name}: did you mean {meant}?")
        self._group = group
        self.current = group.checked(**{name: value for name, value in given.items() if name in group.model_fields})
        for setting in group.declared():
            value = getattr(self.current, setting.name)
            node.declare_parameter(setting.name, value, _descriptor(setting), ignore_override=True)
        node.add_on_set_parameters_callback(self._change)

    def _change(self, parameters: list[Parameter]) -> SetParametersResult:
        values = self.current.model_dump()
        values |= {parameter.name: parameter.value for parameter in parameters if parameter.name in values}
        try:
            self.current = self._group.checked(**values)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)


def _descriptor(setting: Setting) -> ParameterDescriptor:
    # Dynamic typing lets `camera_height: 1` stand for 1.0.
    descriptor = ParameterDescriptor(
        description=setting.description, read_only=not setting.live, dynamic_typing=setting.kind is float
    )
    if setting.choices:
        descriptor.additional_constraints = f"One of: {', '.join(setting.choices)}"
    if setting.limits and setting.kind is int:
        descriptor.integer_range = [
            IntegerRange(from_value=int(setting.limits[0]), to_value=int(setting.limits[1]), step=1)
        ]
    elif setting.limits:
        descriptor.floating_point_range = [
            FloatingPointRange(from_value=float(setting.limits[0]), to_value=float(setting.limits[1]))
        ]
    return descriptor
