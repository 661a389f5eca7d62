"""psdepth play: publishes a bag."""

import math
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Iterable

import rclpy
from rclpy.duration import Duration
from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from depth_core.errors import InputError
from depth_core.ros.message_types import message_class

from ..bag.recording import Recording

CLOCK_PERIOD = 0.01  # seconds, as are the next two
DISCOVERY_TIME = 1.0  # for subscribers to find the publishers
DELIVERY_TIME = 2  # at most, for them to acknowledge the last messages
QUEUE_DEPTH = 10
MOST_STATIC = 1000  # TF messages that are kept for a late subscriber
GLOBAL_TOPICS = ("/tf", "/tf_static", "/clock")  # They take no namespace.


def play(options: Namespace) -> None:
    if not 0 < options.rate < math.inf:
        raise InputError(f"--rate must be above 0, not {options.rate}")
    signal.signal(signal.SIGINT, _interrupt_once)
    with Recording([options.bag]) as bag:
        rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
        try:
            _play(Node("psdepth_play"), bag, options)
        finally:
            rclpy.shutdown()


def _play(node: Node, bag: Recording, options: Namespace) -> None:
    topics = [topic for topic in bag.topics if not (options.clock and topic == "/clock")]
    publishers = _publishers(node, bag, topics, options.namespace)
    if not publishers:
        raise InputError(f"{options.bag} has nothing that can be published")
    clock = node.create_publisher(Clock, "/clock", 1) if options.clock else None
    images = [publisher for topic, publisher in publishers.items() if bag.topics[topic].type_name.endswith("Image")]
    while options.wait and images and not any(publisher.get_subscription_count() for publisher in images):
        time.sleep(0.1)
    time.sleep(DISCOVERY_TIME)

    _play_once(bag, publishers, clock, options.rate)
    while options.loop:
        time.sleep(max(_mean_period(bag) / options.rate, CLOCK_PERIOD))  # The last frame lasts as long as any other.
        _play_once(bag, publishers, clock, options.rate)
    for publisher in publishers.values():
        publisher.wait_for_all_acked(Duration(seconds=DELIVERY_TIME))
    time.sleep(DISCOVERY_TIME / 2)  # Best-effort readers still have to fetch from this process's shared memory.


def _publishers(node: Node, bag: Recording, topics: Iterable[str], namespace: str) -> dict[str, Publisher]:
    """By the bag's topic names. They take the bag's bytes as they are."""
    prefix = f"/{namespace.strip('/')}".rstrip("/")
    publishers = {}
    for topic in topics:
        info = bag.topics[topic]
        name = topic if topic in GLOBAL_TOPICS else f"{prefix}/{topic.lstrip('/')}"
        if "/srv/" in info.type_name:
            print(f"skipping {topic}: it holds a service's events", file=sys.stderr)
            continue
        if not info.readable:
            print(f"skipping {topic}: ROS 1's {info.type_name} has no standard form in ROS 2", file=sys.stderr)
            continue
        durability = DurabilityPolicy.TRANSIENT_LOCAL if info.latched else DurabilityPolicy.VOLATILE
        # Each of many publishers may have latched a part of the robot.
        depth = max(min(info.count, MOST_STATIC), QUEUE_DEPTH) if topic.endswith("tf_static") else QUEUE_DEPTH
        qos = QoSProfile(depth=depth, durability=durability)
        try:
            publishers[topic] = node.create_publisher(message_class(info.type_name), name, qos)
        except (ImportError, AttributeError, ValueError):
            print(f"skipping {topic}: {info.type_name} is not installed", file=sys.stderr)
        except InvalidTopicNameException:
            print(f"skipping {topic}: {name} is not a valid name in ROS 2", file=sys.stderr)
    return publishers


def _mean_period(bag: Recording) -> float:
    """Seconds between the messages of its busiest topic."""
    count = max(info.count for info in bag.topics.values())
    return (bag.end - bag.start) / 1e9 / max(count - 1, 1)


def _interrupt_once(*_: object) -> None:
    """`ros2 launch` may send a second SIGINT, which would break into the shutdown."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def _play_once(bag: Recording, publishers: dict[str, Publisher], clock: Publisher | None, rate: float) -> None:
    began = time.monotonic()
    for record in bag.records(publishers):
        while True:
            now = min(bag.start + round((time.monotonic() - began) * rate * 1e9), record.time)
            if clock is not None:
                clock.publish(Clock(clock=Time(nanoseconds=now).to_msg()))
            if now == record.time:
                break
            time.sleep(min((record.time - now) / 1e9 / rate, CLOCK_PERIOD))
        if record.data:
            publishers[record.topic].publish(bytes(record.data))
        else:
            print(f"skipping a corrupt message on {record.topic}", file=sys.stderr)
    if bag.damage:
        print(bag.damage, file=sys.stderr)
