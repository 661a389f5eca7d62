"""The first release's executables, parameters, topics, launch arguments and result bags, over real ROS."""

import signal
import subprocess
import time
from collections import defaultdict
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import first_release as release
import numpy as np
import pytest
import yaml
from pytest import approx

rclpy = pytest.importorskip("rclpy", reason="ROS 2 is not installed: run `make test`")

from ament_index_python import get_package_prefix, get_package_share_directory  # noqa: E402
from rcl_interfaces.srv import DescribeParameters, GetParameters, SetParameters  # noqa: E402
from rclpy.parameter import Parameter  # noqa: E402
from sensor_msgs.msg import CameraInfo, Image  # noqa: E402

PACKAGE, PATIENCE = "pano_stereo_depth", 120
INPUTS = {
    "hsm_stereo_node": {
        f"{side}/{name}": type_name
        for side in ("left", "right")
        for name, type_name in (("image_rect", "sensor_msgs/Image"), ("camera_info", "sensor_msgs/CameraInfo"))
    },
    "pano_depth_node": {
        "image": "sensor_msgs/Image",
        "imu": "sensor_msgs/Imu",
        "stereo_planes": "pano_stereo_depth/PlaneArray",
    },
}
GIVEN = {"hsm_stereo_node": {}, "pano_depth_node": {"camera_height": 1.4, "height_from_stereo": True}}
ARGUMENTS = {"namespace", "params_file", "use_sim_time", "rviz", "fixed_frame"}
LAUNCH_FILES = {
    "stereo": ARGUMENTS,
    "pano": ARGUMENTS | {"camera_height"},
    "both": ARGUMENTS | {"camera_height", "height_above_stereo"},
    "replay": ARGUMENTS | {"camera_height", "height_above_stereo", "bag", "rate", "loop"},
}


@contextmanager
def started(executable, *arguments):
    process = subprocess.Popen([Path(get_package_prefix(PACKAGE)) / "lib" / PACKAGE / executable, *arguments])
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(30)
        finally:
            process.kill()


class User:
    """A user's own node."""

    def __init__(self, namespace):
        self.node, self.received = rclpy.create_node("user", namespace=namespace), defaultdict(list)
        self.depends_on = []

    def listen(self, topic, type_name):
        package, *_, name = type_name.split("/")
        message_type = getattr(import_module(f"{package}.msg"), name)
        self.node.create_subscription(message_type, topic, self.received[topic].append, 10)

    def wait(self, condition, meanwhile=lambda: None):
        deadline, next_call = time.monotonic() + PATIENCE, 0
        while not (outcome := condition()):
            assert time.monotonic() < deadline and all(process.poll() in (None, 0) for process in self.depends_on)
            if time.monotonic() > next_call:
                meanwhile()
                next_call = time.monotonic() + 0.7
            rclpy.spin_once(self.node, timeout_sec=0.02)
        return outcome

    def call(self, service, service_type, **fields):
        client, futures = self.node.create_client(service_type, service), []
        self.wait(client.service_is_ready)
        return self.wait(  # A reply is lost if the server has not yet discovered this client.
            lambda: next((future.result() for future in futures if future.done()), None),
            lambda: futures.append(client.call_async(service_type.Request(**fields))),
        )

    def answer(self, inputs, outputs):
        """Publishes until every output has come, and returns one of each."""
        publishers = {topic: self.node.create_publisher(type(message), topic, 1) for topic, message in inputs.items()}

        def send():
            stamp = self.node.get_clock().now().to_msg()
            for topic, message in inputs.items():
                message.header.stamp, message.header.frame_id = stamp, "camera"
                publishers[topic].publish(message)

        for topic, type_name in outputs.items():
            self.listen(topic, type_name)
        self.wait(lambda: all(self.received[topic] for topic in outputs), send)
        return {topic: self.received[topic][-1] for topic in outputs}


@pytest.fixture(scope="module")
def users(ros):
    """Both nodes, started with the released parameter file, and a user beside each."""

    def start(name):
        given = (word for key, value in GIVEN[name].items() for word in ("-p", f"{key}:={value}"))
        file = release.RELEASED / "params.yaml"
        return started(name, "--ros-args", "-r", f"__ns:=/promised/{name}", "--params-file", file, *given)

    with start("hsm_stereo_node") as stereo, start("pano_depth_node") as pano:
        users = {name: User(f"/promised/{name}") for name in INPUTS}
        for user, process in zip(users.values(), (stereo, pano), strict=True):
            user.depends_on.append(process)
        yield users
        for user in users.values():
            user.node.destroy_node()


def output_types(name):
    return {topic: row["Type"] for topic, row in release.documented(name, "Output").items()}


def set_parameters(user, name, values):
    parameters = [Parameter(key, value=value).to_parameter_msg() for key, value in values]
    results = user.call(f"{name}/set_parameters", SetParameters, parameters=parameters).results
    assert [result.reason for result in results if not result.successful] == []


def image_of(rgb):
    height, width = rgb.shape[:2]
    return Image(height=height, width=width, encoding="rgb8", step=3 * width, data=rgb.tobytes())


@pytest.mark.parametrize("name", INPUTS)
def test_every_parameter_keeps_its_type_range_and_liveness(users, name):
    rows, user = release.documented(name, "Parameter"), users[name]
    released = yaml.safe_load((release.RELEASED / "params.yaml").read_text(encoding="utf-8"))
    given = released[f"/**/{name}"]["ros__parameters"] | GIVEN[name]
    values = user.call(f"{name}/get_parameters", GetParameters, names=list(rows)).values
    descriptors = user.call(f"{name}/describe_parameters", DescribeParameters, names=list(rows)).descriptors
    live = []
    for (key, row), value, descriptor in zip(rows.items(), values, descriptors, strict=True):
        assert value == Parameter(key, value=given[key]).get_parameter_value(), key
        if " to " in row["Values"]:
            (limits,) = [*descriptor.integer_range, *descriptor.floating_point_range]
            least, greatest = map(float, row["Values"].split(" to "))
            assert limits.from_value <= least and limits.to_value >= greatest, key
        if row["Live"]:
            choices = row["Values"].split(", ") if "," in row["Values"] else []
            live += [(key, choice) for choice in (*choices, given[key])]
    set_parameters(user, name, live)


@pytest.mark.parametrize("name", INPUTS)
def test_every_topic_keeps_its_type(users, name):
    user, namespace = users[name], f"/promised/{name}"
    outputs = output_types(name) | {"/diagnostics": "diagnostic_msgs/DiagnosticArray"}

    def missing(topics, find):
        found = dict(find(name, namespace)) if (name, namespace) in user.node.get_node_names_and_namespaces() else {}
        return [
            topic
            for topic, type_name in topics.items()
            if found.get(user.node.resolve_topic_name(topic)) != [type_name.replace("/", "/msg/")]
        ]

    def all_missing():
        return missing(outputs, user.node.get_publisher_names_and_types_by_node) + missing(
            INPUTS[name], user.node.get_subscriber_names_and_types_by_node
        )

    user.call(f"{name}/get_parameters", GetParameters, names=[])
    deadline = time.monotonic() + 20
    user.wait(lambda: not all_missing() or time.monotonic() > deadline)
    assert all_missing() == []


def test_the_stereo_node_answers_on_every_topic(users):
    name, inputs = "hsm_stereo_node", {}
    set_parameters(users[name], name, [("scan_frame", "level"), ("mounting_height", 0.5)])
    for side, view, shift in zip(("left", "right"), release.wall(2), (0, -50), strict=True):
        projection = np.float64([500, 0, 160, shift, 0, 500, 96, 0, 0, 0, 1, 0])
        inputs[f"{side}/camera_info"] = CameraInfo(width=320, height=192, p=projection)
        inputs[f"{side}/image_rect"] = image_of(view)
    try:
        outputs = users[name].answer(inputs, output_types(name))
    finally:
        set_parameters(users[name], name, [("scan_frame", ""), ("mounting_height", 0.0)])
    assert np.nanmedian(release.floats(outputs["depth/image"])) == approx(2, abs=0.03)
    assert np.nanmedian(release.floats(outputs["coarse/depth/image"])) == approx(2, abs=0.08)
    disparity, cloud, scan = outputs["disparity"], outputs["points2"], outputs["scan"]
    assert disparity.f * disparity.t / np.median(release.floats(disparity.image)) == approx(2, abs=0.03)
    assert {field.name for field in cloud.fields} >= {"x", "y", "z", "rgb"} and cloud.header.frame_id == "camera"
    assert scan.ranges[round(-scan.angle_min / scan.angle_increment)] == approx(2, abs=0.05)
    plane = outputs["planes"].planes[0]
    assert plane.kind == plane.VERTICAL == 1 and plane.plane.coef == approx([0, 0, -1, 2], abs=0.05)


def test_the_panorama_node_answers_on_every_topic(users):
    name = "pano_depth_node"
    outputs = users[name].answer({"image": image_of(release.room())}, output_types(name))
    assert np.nanmedian(release.floats(outputs["range/image"])[-1]) == approx(1.4, abs=0.04)
    floor = next(plane for plane in outputs["planes"].planes if plane.kind == plane.FLOOR)
    assert floor.plane.coef == approx([0, 0, 1, 1.4], abs=0.05) and floor.area > 2 and floor.outline.points
    assert (floor.HORIZONTAL, floor.VERTICAL, floor.OTHER, floor.FLOOR, floor.CEILING) == (0, 1, 2, 3, 4)
    encodings = {"normal_class": "mono8", "confidence": "32FC1", "preview": "rgb8", "plane_labels": "16UC1"}
    assert {topic: outputs[topic].encoding for topic in encodings} == encodings


def test_the_installed_files_are_there():
    share = Path(get_package_share_directory(PACKAGE))
    names = [f"config/{name}" for name in ("params.yaml", "fastdds_large_images.xml", "nav2_costmap.yaml")]
    names += [f"launch/{name}.launch.py" for name in LAUNCH_FILES]
    assert [name for name in names if not (share / name).is_file()] == []


@pytest.mark.parametrize("name", LAUNCH_FILES)
def test_every_launch_argument_is_declared(name):
    pytest.importorskip("launch_ros", reason="ros2 launch is not installed")
    from launch.launch_description_sources import get_launch_description_from_python_launch_file

    path = Path(get_package_share_directory(PACKAGE)) / f"launch/{name}.launch.py"
    arguments = get_launch_description_from_python_launch_file(str(path)).get_launch_arguments()
    assert {argument.name for argument in arguments} >= LAUNCH_FILES[name]


def assert_same_fields(received, stored):
    """`stored` was read with the definitions in the bag, and `received` with today's."""
    if hasattr(stored, "__msgtype__"):
        for field in (field for field in vars(stored) if field.islower() and not field.startswith("_")):
            assert_same_fields(getattr(received, field), getattr(stored, field))
    elif isinstance(stored, list):
        for pair in zip(received, stored, strict=True):
            assert_same_fields(*pair)
    else:
        np.testing.assert_array_equal(received, stored)


def test_the_released_result_bag_plays(ros, real_data):
    bag = release.stored_by_a_user(real_data) / "result_bag"
    stored, user = release.read_bag(bag), User("/played")
    try:
        for topic, (type_name, _) in stored.items():
            user.listen(topic.lstrip("/"), type_name)
        with started("psdepth", "play", bag, "--wait", "--namespace", "played") as player:
            user.depends_on.append(player)
            user.wait(lambda: all(user.received.values()))
            assert player.wait(60) == 0
    finally:
        user.node.destroy_node()
    assert len(stored) == 8
    for topic, (_, messages) in stored.items():
        assert_same_fields(user.received[topic.lstrip("/")], messages)
    depth = np.nanmedian(release.floats(user.received["stereo/depth/image"][0]))
    assert depth == approx(2, abs=0.03)
    assert user.received["stereo/planes"][0].planes[0].plane.coef[3] == approx(depth, abs=0.05)
