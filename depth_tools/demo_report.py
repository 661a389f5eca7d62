"""The demo's page: what the nodes published, beside the bag's ground truth."""

from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
from rosbags.image import image_to_cvimage

from depth_core.cameras import OPTICAL_TO_BODY
from depth_core.decoding import decode
from depth_core.messages import Message
from depth_core.metrics import DistanceErrors, distance_errors
from depth_core.planes import PlaneKind
from depth_core.preview import colour_scale, distance_colours

from .bags import read_topics
from .drawing import cloud_and_planes
from .pages import write_page

LARGEST_ERROR = 0.25


@dataclass(frozen=True)
class Sensor:
    title: str
    namespace: str
    image: str
    quantity: str
    to_level: np.ndarray


SENSORS = (
    Sensor("Stereo", "/stereo", "left/image_rect/compressed", "depth", OPTICAL_TO_BODY),
    Sensor("Panorama", "/pano", "image/compressed", "range", np.eye(3)),
)


def write_report(source: Path, recording: Path, page: Path) -> None:
    topics = read_topics(source) | read_topics(recording)
    sections = [_section(sensor, topics) for sensor in SENSORS]
    write_page(page, "demo.html", sections=sections)
    print(f"The scene is rendered, so real cameras will do worse. Open {page}")


def _section(sensor: Sensor, topics: dict[str, list[Message]]) -> dict[str, object]:
    def topic(name: str) -> list[Message]:
        return topics[f"{sensor.namespace}/{name}"]

    estimates = [image_to_cvimage(message) for message in topic(f"{sensor.quantity}/image")]
    truths = [
        np.where(stored > 0, stored / 1000, np.nan)
        for stored in map(image_to_cvimage, topic(f"truth/{sensor.quantity}"))
    ]
    errors = DistanceErrors(
        *np.mean([astuple(distance_errors(*pair)) for pair in zip(estimates, truths, strict=True)], 0)
    )
    print(
        f"{sensor.title}: mean {sensor.quantity} error {errors.mre:.1%} ({errors.mae:.3f} m) "
        f"on {errors.coverage:.0%} of the pixels, over {len(truths)} frames"
    )

    estimate, truth, planes = estimates[-1], truths[-1], topic("planes")[-1]
    near, far = np.nanquantile(truth, [0.01, 0.99])
    cloud_picture, planes_picture = cloud_and_planes(topic("points2")[-1], planes, sensor.to_level)
    pictures = {
        "Camera": decode(topic(sensor.image)[-1], image_to_cvimage),
        f"Published {sensor.quantity}: red {near:.1f} m, blue {far:.1f} m, black unknown": distance_colours(
            estimate, near, far
        ),
        "Cloud, cut off above the sensor (red arrow)": cloud_picture,
        f"True {sensor.quantity}": distance_colours(truth, near, far),
        f"Error: blue none, red {LARGEST_ERROR:.0%} or more": colour_scale(
            np.abs(estimate / truth - 1), 0, LARGEST_ERROR
        ),
        "Planes": planes_picture,
    }
    return {
        "sensor": sensor,
        "frames": len(truths),
        "errors": errors,
        "pictures": pictures,
        "planes": [
            (plane.id, PlaneKind(plane.kind).name.lower(), plane.plane.coef[3], plane.area) for plane in planes.planes
        ],
    }
