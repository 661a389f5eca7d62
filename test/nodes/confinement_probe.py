"""The ROS processes of test_confinement.py: `python confinement_probe.py ROLE`. Each prints what it receives."""

import sys
import time
from array import array

import rclpy
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import String

FRAME_BYTES = 15_000_000


def spin(node):
    while True:
        rclpy.spin_once(node, timeout_sec=0.1)  # An endless wait would not see Ctrl-C.


def camera(node, name):
    """Its name goes out in a small message, which no network loses."""
    frames = node.create_publisher(Image, "frame", qos_profile_sensor_data)
    names = node.create_publisher(String, "name", qos_profile_sensor_data)
    frame = serialize_message(Image(data=array("B", bytes(FRAME_BYTES))))
    print("ready", flush=True)
    while True:
        names.publish(String(data=name))
        frames.publish(frame)
        time.sleep(0.2)


def neighbour(node):
    def report(data):
        print("frame" if len(data) > FRAME_BYTES else "part of a frame", flush=True)

    node.create_subscription(Image, "frame", report, qos_profile_sensor_data, raw=True)
    spin(node)


def stranger(node):
    node.create_subscription(String, "name", lambda name: print(name.data, flush=True), qos_profile_sensor_data)
    print("ready", flush=True)
    spin(node)


if __name__ == "__main__":
    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    role, *arguments = sys.argv[1:]
    roles = {"camera": camera, "neighbour": neighbour, "stranger": stranger}
    try:
        roles[role](rclpy.create_node(role), *arguments)
    except KeyboardInterrupt:
        rclpy.shutdown()  # Frees the shared memory.
