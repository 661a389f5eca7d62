"""What both nodes do: subscribe, publish what a conveyor makes of the newest frame, and report."""

import threading
import time
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions
from sensor_msgs.msg import CompressedImage, Image

from ..conveyor import Conveyor
from ..health import Health, Level
from ..installation import running_copy
from ..messages import Message
from ..pipeline import Pipeline
from ..settings import NodeSettings
from . import libraries
from .message_types import RosTypes, message_class
from .parameters import declare_settings

REPORT_PERIOD = 1.0
REPEAT_PERIOD = 10.0  # seconds before the same complaint is logged again
OVERRIDABLE = QoSOverridingOptions.with_default_policies()
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class DepthNode(Node):
    def __init__(
        self, name: str, settings_type: type[NodeSettings], pipeline_type: type[Pipeline[Any, Any, Any]]
    ) -> None:
        super().__init__(name)
        settings = declare_settings(self, settings_type, lambda changed: setattr(self.pipeline, "settings", changed))
        self.pipeline: Pipeline[Any, Any, Any] = pipeline_type(settings, RosTypes(), libraries.passthrough)
        self.health = Health()
        self.submit = Conveyor(self.pipeline, self.health, self).submit
        self._outputs = {
            topic: self.create_publisher(message_class(spec.type_name), topic, 1, qos_overriding_options=OVERRIDABLE)
            for topic, spec in (self.pipeline.topics | self.pipeline.early_topics).items()
        }
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._maybe_latched: dict[str, Callable[[], object]] = {}
        self._logged: dict[str, float] = {}
        self._publishing = threading.Lock()
        # A steady clock keeps diagnostics coming while simulated time stands still.
        self.create_timer(REPORT_PERIOD, self._report, clock=Clock(clock_type=ClockType.STEADY_TIME))

        engine = self.pipeline.engine
        self.health.note("device", str(engine.device))
        self.health.note("back end", engine.backend)
        self.health.note("message libraries", "ROS" if libraries.UPSTREAM else "built in")
        self.health.note("code", running_copy())
        self.get_logger().info(f"ready on {engine.device} with {engine.backend}; {running_copy()}")

    def subscribe_to_images(self, topic: str, callback: Callable[[Message], None], depth: int) -> None:
        compressed = self.pipeline.settings.image_transport == "compressed"
        # As with image_transport, remapping the base topic moves its compressed form too.
        name = self.resolve_topic_name(topic) + "/compressed" if compressed else topic
        resolved = self.resolve_topic_name(name)
        self.health.expect(resolved)

        def receive(image: Message) -> None:
            self.health.arrived(resolved)
            callback(image)

        self.subscribe(CompressedImage if compressed else Image, name, receive, depth)

    def subscribe_to_state(self, message_type: type, topic: str, callback: Callable[[Message], None]) -> None:
        """For a topic that may be streamed, or latched and sent once."""
        self.subscribe(message_type, topic, callback, 1)
        self._maybe_latched[self.resolve_topic_name(topic)] = partial(
            self.create_subscription, message_type, topic, callback, LATCHED
        )

    def wanted(self) -> list[str]:
        with self._publishing:
            return [topic for topic, publisher in self._outputs.items() if publisher.get_subscription_count()]

    def publish(self, topic: str, message: Message) -> None:
        with self._publishing:
            self._outputs[topic].publish(message)

    def refuse(self, reason: str, error: Exception | None = None) -> None:
        self.health.refused(reason)
        if error:
            self.get_logger().debug("".join(traceback.format_exception(error)))
        if self._is_news(reason):
            self.get_logger().error(reason)

    def destroy_node(self) -> None:
        self._publishing.acquire()  # never released: the conveyor must not publish on what is destroyed
        super().destroy_node()

    def subscribe(self, message_type: type, topic: str, callback: Callable[[Message], None], depth: int) -> None:
        qos = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        self.create_subscription(message_type, topic, callback, qos, qos_overriding_options=OVERRIDABLE)

    def _report(self) -> None:
        # A latched subscription to a publisher that is not latched would raise QoS warnings on both sides.
        for topic in list(self._maybe_latched):
            if any(
                info.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
                for info in self.get_publishers_info_by_topic(topic)
            ):
                self._maybe_latched.pop(topic)()
        warnings = list(self.pipeline.warnings.values())
        level, summary = self.health.status(self.pipeline.settings.stale_after, bool(self.wanted()), warnings)
        for complaint in filter(None, [summary] if level == Level.STALE else warnings):
            if self._is_news(complaint):
                self.get_logger().warning(complaint)
        readings = self.health.values() | self.pipeline.readings
        values = [KeyValue(key=key, value=value) for key, value in readings.items()]
        status = DiagnosticStatus(
            level=bytes([level]),
            name=self.get_fully_qualified_name(),
            message=summary,
            hardware_id=str(self.pipeline.engine.device),
            values=values,
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)

    def _is_news(self, complaint: str) -> bool:
        """Complaints that differ only in their numbers are the same one."""
        now, kind = time.monotonic(), "".join(filter(str.isalpha, complaint))
        self._logged = {earlier: when for earlier, when in self._logged.copy().items() if now - when < REPEAT_PERIOD}
        return self._logged.setdefault(kind, now) == now
