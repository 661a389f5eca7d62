"""What both nodes do: subscribe, publish what comes of the newest frame, and report."""

import threading
import traceback
from collections.abc import Callable
from functools import partial
from typing import Generic

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from nav_msgs.msg import Odometry
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions
from rclpy.subscription import Subscription
from rclpy.timer import Timer
from sensor_msgs.msg import CompressedImage, Image
from tf2_msgs.msg import TFMessage

from ..errors import InputError
from ..installation import running_copy
from ..messages.transforms import ODOMETRY_TOPIC, STATIC_TF_TOPIC, TF_TOPIC
from ..messages.types import Message
from ..runtime.frame import SensorFrame
from ..runtime.frame_threads import FrameThreads
from ..runtime.health import Health, Level
from ..runtime.outputs import Outputs
from ..runtime.pipeline import Arrays, SensorSettings
from ..runtime.sensor import Sensor
from ..runtime.status import Status
from . import EXECUTABLES, libraries
from .message_types import RosTypes, message_class
from .parameters import Parameters

REPORT_PERIOD = 1.0  # seconds
OVERRIDABLE = QoSOverridingOptions.with_default_policies()
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
TF_DEPTH = 100  # messages, as tf2's listener keeps

Callback = Callable[[Message], None]


class DepthNode(Node, Generic[SensorSettings, Arrays, SensorFrame]):
    """The executor's thread owns it. Other threads call only `wanted`, `publish` and `refuse`."""

    def __init__(self, sensor: Sensor[SensorSettings, Arrays, SensorFrame]) -> None:
        super().__init__(EXECUTABLES[sensor.name], automatically_declare_parameters_from_overrides=True)
        self._settings = Parameters(self, sensor.settings_type)
        self.health = Health()
        self.inputs = sensor.inputs_type(self.resolve_topic_name)
        pipeline = sensor.pipeline_type(self.settings)
        outputs = Outputs(sensor.topics, RosTypes())
        coarse_outputs = Outputs(sensor.coarse_topics, RosTypes())
        self._threads = FrameThreads(libraries.passthrough, pipeline, outputs, coarse_outputs, self.health, self)

        self._publishing = threading.Lock()
        self._output_publishers = {
            topic.name: self.create_publisher(
                message_class(topic.type_name), topic.name, 1, qos_overriding_options=OVERRIDABLE
            )
            for topic in (*sensor.topics, *sensor.coarse_topics)
        }
        self._tf = self.create_publisher(TFMessage, TF_TOPIC, TF_DEPTH)
        self._listen_to_tf()
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._maybe_latched: dict[str, Callable[[], object]] = {}  # by topic: how to subscribe if it is
        self.create_steady_timer(REPORT_PERIOD, self._report)

        self._device = str(pipeline.backend.device)
        set_up = {
            "device": self._device,
            "back end": pipeline.backend.label,
            "message libraries": "ROS" if libraries.UPSTREAM else "built in",
            "code": running_copy(),
        }
        self.health.report("set-up", Status.of(set_up))
        self.get_logger().info(f"ready on {self._device} with {pipeline.backend.label}; {running_copy()}")

    @property
    def settings(self) -> SensorSettings:
        return self._settings.current

    def create_steady_timer(self, period: float, callback: Callable[[], None]) -> Timer:
        """It goes on while simulated time stands still."""
        return self.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def subscribe(self, message_type: type, topic: str, callback: Callback, depth: int) -> Subscription:
        qos = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        return self.create_subscription(message_type, topic, callback, qos, qos_overriding_options=OVERRIDABLE)

    def subscribe_to_images(self, topic: str, callback: Callback, depth: int) -> None:
        compressed = self.settings.image_transport == "compressed"
        # As with image_transport, remapping the base topic moves its compressed form too.
        name = self.resolve_topic_name(topic) + "/compressed" if compressed else topic
        resolved = self.resolve_topic_name(name)
        self.health.expect(resolved)

        def receive(image: Message) -> None:
            self.health.arrived(resolved)
            callback(image)

        self.subscribe(CompressedImage if compressed else Image, name, receive, depth)

    def subscribe_to_state(self, message_type: type, topic: str, callback: Callback) -> None:
        """For a topic that may be streamed, or latched and sent once."""
        self.subscribe(message_type, topic, callback, 1)
        self._maybe_latched[self.resolve_topic_name(topic)] = partial(
            self.create_subscription, message_type, topic, callback, LATCHED
        )

    def add_input(self, topic: str, message: Message) -> None:
        self.inputs.add(topic, message, self.settings)

    def submit(self, *images: Message) -> None:
        """Start a frame on its way, with the settings as they are now."""
        try:
            self._threads.submit(self.inputs.take(images, self.settings))
        except InputError as error:
            self.refuse(str(error))
        self.health.report("inputs", self.inputs.status())

    def wanted(self) -> list[str]:
        with self._publishing:
            return [name for name, publisher in self._output_publishers.items() if publisher.get_subscription_count()]

    def publish(self, topic: str, message: Message) -> None:
        with self._publishing:
            (self._tf if topic == TF_TOPIC else self._output_publishers[topic]).publish(message)

    def refuse(self, reason: str, error: Exception | None = None) -> None:
        self.health.refused(reason)
        if error:
            self.get_logger().debug("".join(traceback.format_exception(error)))
        if self.health.is_news(reason):
            self.get_logger().error(reason)

    def destroy_node(self) -> None:
        self._publishing.acquire()  # never released: no thread may publish on what is destroyed
        super().destroy_node()

    def _listen_to_tf(self) -> None:
        add = self.inputs.transforms.add
        latched = QoSProfile(depth=TF_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.create_subscription(TFMessage, STATIC_TF_TOPIC, lambda message: add(message, static=True), latched)
        self.subscribe(TFMessage, TF_TOPIC, lambda message: add(message, static=False), TF_DEPTH)
        self.subscribe(Odometry, ODOMETRY_TOPIC, self.inputs.transforms.add_odometry, TF_DEPTH)

    def _report(self) -> None:
        self._subscribe_where_latched()
        level, summary = self.health.summary(self.settings.stale_after, is_wanted=bool(self.wanted()))
        for complaint in [summary] if level == Level.STALE else self.health.warnings():
            if self.health.is_news(complaint):
                self.get_logger().warning(complaint)
        status = DiagnosticStatus(
            level=bytes([level]),
            name=self.get_fully_qualified_name(),
            message=summary,
            hardware_id=self._device,
            values=[KeyValue(key=key, value=value) for key, value in self.health.readings().items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)

    def _subscribe_where_latched(self) -> None:
        """A latched subscription to a publisher that is not latched would raise QoS warnings on both sides."""
        for topic in list(self._maybe_latched):
            offered = [info.qos_profile.durability for info in self.get_publishers_info_by_topic(topic)]
            if DurabilityPolicy.TRANSIENT_LOCAL in offered:
                self._maybe_latched.pop(topic)()
