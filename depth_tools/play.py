"""psdepth play: publishes a ROS 2 bag."""

import math
import sys
import time
from argparse import Namespace

import rclpy
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from rosbags.highlevel import AnyReader
from rosbags.interfaces import Connection, QosDurability
from rosgraph_msgs.msg import Clock

from depth_core.errors import InputError
from depth_core.ros.message_types import message_class

from .bags import open_bag

CLOCK_PERIOD = 0.01
DISCOVERY_TIME = 1.0
GLOBAL_TOPICS = ("/tf", "/tf_static", "/clock")


def bag_publishers(node: Node, reader: AnyReader, namespace: str = "") -> dict[str, Publisher]:
    """By the bag's topic names. They take the bag's bytes as they are."""
    if not reader.is2:
        raise InputError("this is a ROS 1 bag: convert it with `rosbags-convert --src BAG --dst FOLDER`")
    publishers, prefix = {}, f"/{namespace.strip('/')}".rstrip("/")
    for connection in reader.connections:
        try:
            message_type = message_class(connection.msgtype)
        except (ImportError, AttributeError):
            print(f"skipping {connection.topic}: {connection.msgtype} is not installed", file=sys.stderr)
            continue
        topic = connection.topic if connection.topic in GLOBAL_TOPICS else f"{prefix}/{connection.topic.lstrip('/')}"
        durability = DurabilityPolicy.TRANSIENT_LOCAL if _was_latched(connection) else DurabilityPolicy.VOLATILE
        publishers[connection.topic] = node.create_publisher(
            message_type, topic, QoSProfile(depth=10, durability=durability)
        )
    return publishers


def _was_latched(connection: Connection) -> bool:
    return any(
        qos.durability == QosDurability.TRANSIENT_LOCAL for qos in getattr(connection.ext, "offered_qos_profiles", ())
    )


def play(options: Namespace) -> None:
    if not 0 < options.rate < math.inf:
        raise InputError(f"--rate must be above 0, not {options.rate}")
    with open_bag(options.bag) as reader:
        rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
        try:
            node = Node("psdepth_play")
            publishers = bag_publishers(node, reader, options.namespace)
            if options.clock:
                publishers.pop("/clock", None)
            if not publishers or not reader.message_count:
                raise InputError(f"{options.bag} has nothing that can be published")
            images = [
                publishers[c.topic] for c in reader.connections if c.topic in publishers and c.msgtype.endswith("Image")
            ]
            clock = node.create_publisher(Clock, "/clock", 1) if options.clock else None
            while options.wait and images and not any(publisher.get_subscription_count() for publisher in images):
                time.sleep(0.1)
            time.sleep(DISCOVERY_TIME)
            _play_once(reader, publishers, clock, options.rate)
            while options.loop:
                # The last frame lasts as long as an average one.
                frames = max(connection.msgcount for connection in reader.connections)
                time.sleep(max(reader.duration / 1e9 / max(frames - 1, 1) / options.rate, CLOCK_PERIOD))
                _play_once(reader, publishers, clock, options.rate)
            for publisher in publishers.values():
                publisher.wait_for_all_acked(Duration(seconds=2))
            time.sleep(DISCOVERY_TIME / 2)  # Best-effort readers still have to fetch from this process's shared memory.
        finally:
            rclpy.shutdown()


def _play_once(reader: AnyReader, publishers: dict[str, Publisher], clock: Publisher | None, rate: float) -> None:
    began = time.monotonic()
    for connection, recorded, data in reader.messages([c for c in reader.connections if c.topic in publishers]):
        while True:
            now = min(reader.start_time + round((time.monotonic() - began) * rate * 1e9), recorded)
            if clock is not None:
                clock.publish(Clock(clock=Time(nanoseconds=now).to_msg()))
            if now == recorded:
                break
            time.sleep(min((recorded - now) / 1e9 / rate, CLOCK_PERIOD))
        publishers[connection.topic].publish(bytes(data))
