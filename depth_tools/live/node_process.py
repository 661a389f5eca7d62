"""Starts the real nodes, each in its own process, and talks to them over loopback."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import rclpy
from ament_index_python import PackageNotFoundError, get_package_prefix
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.subscription import Subscription

from depth_core.errors import InputError
from depth_core.messages.bag_types import typestore
from depth_core.messages.types import Message
from depth_core.ros import EXECUTABLES, PACKAGE
from depth_core.ros.message_types import message_class
from depth_core.runtime.sensor import SomeSensor

from .loopback import confine_to_loopback

PATIENCE = 180  # seconds; a first start compiles the models
DISCOVERY_TIME = 1.0  # seconds; the node discovers this process a moment after it discovers the node
EXIT_PATIENCE = 30  # seconds
QUEUE_DEPTH = 5
DOMAINS = range(50, 100)  # The tests take those below.


def installed(kind: str) -> Path:
    """The package's `share` or `lib` folder."""
    try:
        return Path(get_package_prefix(PACKAGE)) / kind / PACKAGE
    except (PackageNotFoundError, OSError) as error:
        raise InputError("the ROS package is not built, or not sourced: run `make build` in a checkout") from error


@contextmanager
def loopback_node(name: str) -> Iterator[Node]:
    """It, and the processes started from now on, stay on this machine and away from a robot's own domain."""
    confine_to_loopback(installed("share") / "config", DOMAINS)
    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    try:
        yield Node(name)
    finally:
        rclpy.shutdown()


def _serialised(message: Message) -> bytes:
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))


def publish_latched(client: Node, topic: str, message: Message) -> None:
    qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    client.create_publisher(message_class(message.__msgtype__), topic, qos).publish(_serialised(message))


class LiveNode:
    """A sensor's node, in the namespace of that name. Messages to and from it are rosbags'."""

    def __init__(
        self,
        client: Node,
        sensor: SomeSensor,
        parameters: Mapping[str, object],
        parameter_file: Path | None = None,
        quiet: bool = False,
        environment: Mapping[str, str] | None = None,
        remappings: Mapping[str, str] | None = None,
    ) -> None:
        self.sensor = sensor
        self._client = client
        self._publishers: dict[str, Publisher] = {}
        self._subscriptions: list[Subscription] = []
        command = [str(installed("lib") / EXECUTABLES[sensor.name]), "--ros-args", "-r", f"__ns:=/{sensor.name}"]
        if parameter_file:
            command += ["--params-file", str(parameter_file)]
        for name, value in parameters.items():
            command += ["-p", f"{name}:={value}"]
        for name, topic in (remappings or {}).items():
            command += ["-r", f"{name}:={topic}"]
        if quiet:
            command += ["--log-level", "fatal"]
        self.process = subprocess.Popen(command, env={**os.environ, **(environment or {})})

    def __enter__(self) -> "LiveNode":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.send_signal(signal.SIGINT)
        try:
            self.process.wait(EXIT_PATIENCE)
        finally:
            self.process.kill()
        self.disconnect()
        for subscription in self._subscriptions:
            self._client.destroy_subscription(subscription)

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    def listen(self, topic: str, callback: Callable[[bytes], None]) -> None:
        kind = message_class(self.sensor.topic(topic).type_name)
        subscription = self._client.create_subscription(kind, self._name(topic), callback, QUEUE_DEPTH, raw=True)
        self._subscriptions.append(subscription)

    def deserialised(self, topic: str, data: bytes) -> Message:
        return typestore().deserialize_cdr(data, self.sensor.topic(topic).type_name.replace("/", "/msg/"))

    def prepare(self, messages: Mapping[str, Message], settle: bool = True) -> dict[str, bytes]:
        """Serialise the messages for `publish`, once the node listens to their topics."""
        if new := messages.keys() - self._publishers.keys():
            for topic in new:
                kind = message_class(messages[topic].__msgtype__)
                self._publishers[topic] = self._client.create_publisher(kind, self._name(topic), QUEUE_DEPTH)
            self.wait_until(lambda: all(publisher.get_subscription_count() for publisher in self._publishers.values()))
            if settle:
                self.spin(DISCOVERY_TIME)
        return {topic: _serialised(message) for topic, message in messages.items()}

    def disconnect(self) -> None:
        """As a camera does when it stops."""
        while self._publishers:
            self._client.destroy_publisher(self._publishers.popitem()[1])

    def publish(self, messages: Mapping[str, bytes]) -> None:
        for topic, data in messages.items():
            self._publishers[topic].publish(data)

    def spin(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            rclpy.spin_once(self._client, timeout_sec=left)

    def wait_until(self, done: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not done():
            if time.monotonic() > deadline or not self.is_running:
                raise ChildProcessError(f"{EXECUTABLES[self.sensor.name]} did not answer")
            rclpy.spin_once(self._client, timeout_sec=0.05)

    def _name(self, topic: str) -> str:
        return str(Path("/", self.sensor.name, topic))
