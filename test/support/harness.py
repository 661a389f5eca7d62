"""Runs the real executables, and talks to them as a camera and a consumer would."""

import itertools
import os
import signal
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest

rclpy = pytest.importorskip("rclpy", reason="ROS 2 is not installed: run `make test`")

from ament_index_python import get_package_prefix  # noqa: E402
from rcl_interfaces import srv  # noqa: E402
from rclpy.parameter import Parameter  # noqa: E402

from depth_core.geometry.clouds import POINT  # noqa: E402
from depth_core.messages.building import Builder  # noqa: E402
from depth_core.messages.types import stamp_of  # noqa: E402
from depth_core.ros.message_types import RosTypes, message_class  # noqa: E402
from hsm_stereo_ros.sensor import STEREO  # noqa: E402
from pano_depth_ros.sensor import PANO  # noqa: E402

PATIENCE = 180  # seconds; it only ends a test that would hang
RESEND_PERIOD = 0.7  # seconds
STAMPS = itertools.count(1_000_000_123, 100_000_000)
NUMBERS = itertools.count()


def executable(name):
    return Path(get_package_prefix("pano_stereo_depth")) / "lib/pano_stereo_depth" / name


class Process:
    def __init__(self, command):
        self._log = tempfile.NamedTemporaryFile("w")  # noqa: SIM115
        self.child = subprocess.Popen(command, stdout=self._log, stderr=subprocess.STDOUT, start_new_session=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.interrupt()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.child.pid, signal.SIGKILL)
            print(self.output)

    @property
    def output(self):
        return Path(self._log.name).read_text()

    def interrupt(self):
        self.child.send_signal(signal.SIGINT)
        return self.child.wait(30)


def start_node(name, namespace="/", **parameters):
    options = [part for key, value in parameters.items() for part in ("-p", f"{key}:={value}")]
    return Process([executable(name), "--ros-args", "-r", f"__ns:={namespace}", *options])


class Client:
    """Publishes to, and listens to, the node in one namespace."""

    def __init__(self, process, namespace, name):
        self.process, self.name, self.namespace = process, name, namespace
        self.sensor = STEREO if name == "hsm_stereo_node" else PANO
        self.node = rclpy.create_node(f"client{next(NUMBERS)}", namespace=namespace)
        self.received, self._publishers = defaultdict(list), {}
        self.listen("/diagnostics", "diagnostic_msgs/DiagnosticArray")

    def listen(self, topic, type_name=None):
        self.node.create_subscription(
            message_class(type_name or self.sensor.topic(topic).type_name), topic, self.received[topic].append, 10
        )

    def wait(self, condition, meanwhile=None):
        """Spin until `condition` gives something, calling `meanwhile` now and then."""
        deadline, next_call = time.monotonic() + PATIENCE, 0
        while not (outcome := condition()):
            if time.monotonic() > deadline or "a frame failed" in self.process.output:
                self.process.child.kill()  # so that the tests that share it fail at once
            assert self.process.child.poll() is None, self.process.output[-3000:]
            if meanwhile and time.monotonic() > next_call:
                meanwhile()
                next_call = time.monotonic() + RESEND_PERIOD
            rclpy.spin_once(self.node, timeout_sec=0.02)
        return outcome

    def publish(self, messages, qos=5):
        for topic, message in messages.items():
            if topic not in self._publishers:
                self._publishers[topic] = self.node.create_publisher(type(message), topic, qos)
                self.wait(self._publishers[topic].get_subscription_count)
            self._publishers[topic].publish(message)

    def answer(self, make_frame):
        """Publish frames until one is answered on every topic listened to. Returns its outputs."""
        sent, topics = [], [topic for topic in self.received if topic != "/diagnostics"]

        def send():
            sent.append(next(STAMPS))
            self.publish(make_frame(Builder(RosTypes(), sent[-1], "camera")))

        def outputs():
            stamped = {topic: by_stamp(self.received[topic]) for topic in topics}
            for stamp in sent:
                if all(stamp in stamped[topic] for topic in topics):
                    return {topic: stamped[topic][stamp] for topic in topics}
            return None

        for topic in topics:
            self.received[topic].clear()
        return self.wait(outputs, send)

    def status(self, text, make_frame=None):
        """The next diagnostics that say `text`, in their message or as `key: value`."""
        self.received["/diagnostics"].clear()
        name = f"{self.namespace.rstrip('/')}/{self.name}"

        def saying():
            for report in self.received["/diagnostics"]:
                for status in report.status:
                    words = " ".join([status.message, *(f"{entry.key}: {entry.value}" for entry in status.values)])
                    if status.name == name and text in words:
                        return status
            return None

        def send():
            self.publish(make_frame(Builder(RosTypes(), next(STAMPS), "camera")))

        return self.wait(saying, send if make_frame else None)

    def call(self, service, service_type, **fields):
        client = self.node.create_client(service_type, f"{self.name}/{service}")
        self.wait(client.service_is_ready)
        futures = []  # A reply is lost if the server has not yet discovered this client.
        return self.wait(
            lambda: next((f.result() for f in futures if f.done()), None),
            lambda: futures.append(client.call_async(service_type.Request(**fields))),
        )

    def set(self, name, value):
        return self.call(
            "set_parameters", srv.SetParameters, parameters=[Parameter(name, value=value).to_parameter_msg()]
        ).results[0]

    def get(self, name):
        return self.call("get_parameters", srv.GetParameters, names=[name]).values[0]

    def describe(self, names):
        return self.call("describe_parameters", srv.DescribeParameters, names=names).descriptors


@contextmanager
def connected(process, namespace, name, topics=None):
    client = Client(process, namespace, name)
    for topic in [topic.name for topic in client.sensor.topics] if topics is None else topics:
        client.listen(topic)
    try:
        yield client
    finally:
        client.node.destroy_node()


@contextmanager
def running(name, topics=None, **parameters):
    namespace = f"/test{next(NUMBERS)}"
    with start_node(name, namespace, **parameters) as process, connected(process, namespace, name, topics) as client:
        yield client


def by_stamp(messages):
    """A MarkerArray's stamp is its markers'."""
    return {stamp_of(part): message for message in messages for part in getattr(message, "markers", [message])}


def reading(status, key):
    return next(entry.value for entry in status.values if entry.key == key)


def pixels(image):
    kind = {"32FC1": np.float32, "16UC1": np.uint16}.get(image.encoding, np.uint8)
    return np.frombuffer(image.data, kind).reshape(image.height, image.width, -1).squeeze()


def cloud_of(message):
    assert [(field.name, field.offset) for field in message.fields] == [("x", 0), ("y", 4), ("z", 8), ("rgb", 12)]
    assert not message.is_dense and message.row_step == message.width * message.point_step
    return np.frombuffer(message.data, POINT).reshape(message.height, message.width)
