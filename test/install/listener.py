"""Saves the first distance image of each node, as stereo.npy and pano.npy. It runs in a stand-in's own Python."""

import time

import numpy as np
import rclpy
from pano_stereo_depth.msg import PlaneArray
from sensor_msgs.msg import Image

TOPICS = {"/stereo/depth/image": Image, "/pano/range/image": Image, "/pano/planes": PlaneArray}

rclpy.init()
node, received = rclpy.create_node("listener"), {}
for topic, kind in TOPICS.items():
    node.create_subscription(kind, topic, lambda message, topic=topic: received.setdefault(topic, message), 1)
deadline = time.monotonic() + 240
while missing := TOPICS.keys() - received.keys():
    assert time.monotonic() < deadline, f"nothing came on {missing}"
    rclpy.spin_once(node, timeout_sec=0.2)
assert received.pop("/pano/planes").planes
for topic, image in received.items():
    np.save(topic.split("/")[1], np.frombuffer(image.data, np.float32).reshape(image.height, image.width))
