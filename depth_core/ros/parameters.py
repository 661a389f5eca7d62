"""A node's settings as ROS parameters."""

from collections.abc import Callable
from difflib import get_close_matches

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..errors import InputError
from ..settings import Group, Setting


def declare_settings(node: Node, group: type[Group], on_change: Callable[[Group], None]) -> Group:
    """Declare every setting, and return their values. Later changes are checked, and then passed on."""
    given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    for name in given.keys() - group.model_fields.keys():
        # Other names may be meant for another node that shares the file.
        for meant in get_close_matches(name.lower(), group.model_fields, 1, 0.85):
            raise InputError(f"there is no parameter {name}: did you mean {meant}?")
    current = group.checked(**{name: value for name, value in given.items() if name in group.model_fields})
    for setting in group.declared():
        node.declare_parameter(setting.name, getattr(current, setting.name), _descriptor(setting), ignore_override=True)

    def check(parameters: list[Parameter]) -> SetParametersResult:
        nonlocal current
        changes = {parameter.name: parameter.value for parameter in parameters if parameter.name in group.model_fields}
        try:
            current = group.checked(**current.model_dump() | changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        on_change(current)
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(check)
    return current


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
