"""The launch arguments against the nodes' own declarations. These need no ROS."""

import pytest

from depth_core.messages.transforms import ODOMETRY_TOPIC
from depth_core.ros.launch_arguments import INPUT_TOPICS, NodeArguments
from depth_tools.reports.reference import parameter_file
from depth_tools.sensors import SENSORS
from hsm_stereo_ros import inputs as stereo_inputs
from pano_depth_ros import inputs as pano_inputs


@pytest.fixture
def file(tmp_path):
    (tmp_path / "params.yaml").write_text(parameter_file(), encoding="utf-8")
    return tmp_path / "params.yaml"


@pytest.mark.parametrize("sensor", SENSORS, ids=lambda sensor: sensor.name)
def test_every_parameter_is_an_argument_whose_text_gives_its_value(file, sensor):
    arguments = NodeArguments(file, [sensor.name])
    declared = arguments.declared()
    assert declared.keys() == sensor.settings_type.model_fields.keys() | INPUT_TOPICS[sensor.name].keys()
    values = {}
    for setting in sensor.settings_type.declared():
        assert declared[setting.name].description.startswith(setting.description)
        values[setting.name] = 1.5 if setting.default is None else setting.default
    given = dict.fromkeys(declared, "") | {name: str(value) for name, value in values.items()}
    assert sensor.settings_type.checked(**arguments.parameters(sensor.name, given)).model_dump() == values


@pytest.mark.parametrize(("sensor", "inputs"), [("stereo", stereo_inputs), ("pano", pano_inputs)])
def test_every_input_topic_is_an_argument(sensor, inputs):
    topics = {value for name, value in vars(inputs).items() if name.endswith("_TOPIC")}
    topics |= {topic for name, value in vars(inputs).items() if name.endswith("_TOPICS") for topic in value}
    assert set(INPUT_TOPICS[sensor].values()) == topics | {ODOMETRY_TOPIC}


def test_two_nodes_share_an_argument_unless_one_has_its_own(file):
    arguments = NodeArguments(file, ["stereo", "pano"])
    given = dict.fromkeys(arguments.declared(), "")
    given |= {"device": "cpu", "stereo_device": "cuda", "pano_mask": "body.png", "side_by_side_topic": "/usb"}
    assert arguments.parameters("stereo", given) == {"device": "cuda", "side_by_side": "true"}
    assert arguments.parameters("pano", given) == {"device": "cpu", "mask": "body.png"}
