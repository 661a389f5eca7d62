"""Takes frames through the bag processor and the file commands."""

import json

import cv2
import yaml
from bags import PERIOD, START, write_bag
from rosbags.image import image_to_cvimage
from scenes import DEMO_HEIGHT, read_topics, write

from depth_core.messages.bag_types import BagTypes
from depth_core.messages.building import Builder
from depth_core.messages.types import stamp_of
from depth_tools.__main__ import main


def bag_results(folder, frames, *options):
    """The distance images by frame number, and the metrics."""
    stamps = [START + number * PERIOD for number in range(len(frames))]
    messages = [
        (f"/camera/{topic}", stamp, message)
        for stamp, frame in zip(stamps, frames, strict=True)
        for topic, message in frame(Builder(BagTypes(), stamp, "camera")).items()
    ]
    main(["bag", str(write_bag(folder / "in", messages)), "-o", str(folder / "out"), *map(str, options)])
    images = [image for topic, found in read_topics(folder / "out/bag").items() if "/image" in topic for image in found]
    metrics = json.loads((folder / "out/metrics.json").read_text())
    return {(stamp_of(image) - START) // PERIOD: image_to_cvimage(image) for image in images}, metrics


def command_for(folder, frame):
    arguments = []
    for topic, message in frame(Builder(BagTypes(), 0, "camera")).items():
        if "info" in topic:
            content = {"image_width": message.width, "image_height": message.height}
            write(folder / f"{topic}.yaml", yaml.dump(content | {"projection_matrix": {"data": message.p.tolist()}}))
            arguments += ["--calib", folder / f"{topic}.yaml"]
        else:
            write(folder / f"{topic}.png", image_to_cvimage(message))
            arguments.append(folder / f"{topic}.png")
    sensor = ["stereo"] if len(arguments) > 1 else ["pano", "--camera-height", DEMO_HEIGHT]
    return list(map(str, [*sensor, *arguments, "-o", folder / "out"]))


def command_result(folder, frame, *options):
    main([*command_for(folder, frame), *map(str, options)])
    return cv2.imread(str(next(folder.glob("out/[dr][ea]*.pfm"))), cv2.IMREAD_UNCHANGED)
