"""Finds a bag's cameras, with their other inputs and their ground truth."""

from collections.abc import Sequence
from dataclasses import replace

from depth_core.errors import InputError
from hsm_stereo_ros.settings import StereoNodeSettings
from pano_depth_ros.panorama import ASPECT_TOLERANCE

from ..arguments.settings import option_for
from ..sensors import PANO, SENSORS, STEREO
from .finding.camera import NamedTopics, RecordedCamera
from .finding.stereo import Pair, find_pairs, named_as_pairs
from .finding.survey import IMAGE_TYPES, IMU, INFO, ODOMETRY, RAW_IMAGE, Survey, View, best, shared_namespace, words_of
from .recording import Recording

TRUTH_TYPES = (RAW_IMAGE, "sensor_msgs/msg/PointCloud2")
TYPES_BY_ENDING = {"info": (INFO,), "truth": TRUTH_TYPES, "imu": (IMU,), "odom": (ODOMETRY,)}  # of an option's name
# A map that is drawn as a picture cannot be told from a camera's by its encoding.
MAP_WORDS = {"depth", "disparity", "range", "truth", "confidence", "preview", "label", "labels", "class", "mask"}
OWN_OUTPUTS = tuple(f"/{topic.name}" for sensor in SENSORS for topic in sensor.topics)


def find_cameras(
    bag: Recording, named: NamedTopics, only: str | None = None, settings: StereoNodeSettings | None = None
) -> list[RecordedCamera]:
    """`only` is the name of the one sensor to look for."""
    _check_types(bag, named)
    survey = Survey(bag)
    spoken_for = [topic for option, topic in named.items() if option not in ("left", "right")]
    views = [view for view in survey.views.values() if view.topic not in spoken_for and not _is_output(bag, view)]
    pictures = [view for view in views if not MAP_WORDS.intersection(words_of(view.name.rpartition("/")[2]))]
    for candidates in (pictures, views):
        if cameras := _cameras_among(survey, candidates, named, only, settings or StereoNodeSettings.checked()):
            return [_with_truth(survey, camera, named) for camera in cameras]
    faults = "".join(f"{view.topic} cannot be decoded, since {view.fault}. " for view in views if view.fault)
    raise InputError(
        "found no stereo pair with CameraInfo, and no 2:1 panorama. If there is one, name it with --left and --right, "
        "or --panorama. A pair without CameraInfo needs --calib, and one in a single picture --side-by-side too. "
        f"{faults}The bag has:{bag.listing()}"
    )


def _check_types(bag: Recording, named: NamedTopics) -> None:
    for option, topic in named.items():
        types = TYPES_BY_ENDING.get(option.rpartition("_")[2], IMAGE_TYPES)
        if topic not in bag.of_type(*types):
            raise InputError(
                f"{option_for(option)} {topic} is not a {' or '.join(types)} topic. The bag has:{bag.listing()}"
            )


def _is_output(bag: Recording, view: View) -> bool:
    """Whether it and a topic beside it are named as the nodes' own outputs."""
    namespaces = (view.name.removesuffix(ending) for ending in OWN_OUTPUTS if view.name.endswith(ending))
    return any(sum(namespace + ending in bag.topics for ending in set(OWN_OUTPUTS)) > 1 for namespace in namespaces)


def _cameras_among(
    survey: Survey, views: Sequence[View], named: NamedTopics, only: str | None, settings: StereoNodeSettings
) -> list[RecordedCamera]:
    pairs = find_pairs(survey, views, named, settings)
    panoramas = [] if only == STEREO.name else _panoramas(survey, views, pairs, named)
    named_view = named.get("left") or named.get("right")
    if only == PANO.name or (panoramas and not named_view and not any(pair.has_baseline for pair in pairs)):
        pairs = []
    elif named_view and not pairs:
        raise InputError(
            f"give --left and --right, with --left-info and --right-info or --calib: they cannot all be told "
            f"from {named_view}. The bag has:{survey.bag.listing()}"
        )
    stereo = [RecordedCamera(STEREO, pair.topics, pair.infos) for pair in pairs]
    _check_one(stereo, "stereo pair", "--left" if settings.side_by_side else "--left and --right")
    _check_one(panoramas, "panorama", "--panorama")
    odometries = survey.bag.of_type(ODOMETRY)
    odometry = named.get("odom") or (odometries[0] if len(odometries) == 1 else None)
    return [replace(camera, odometry=odometry) for camera in stereo + panoramas]


def _panoramas(
    survey: Survey, views: Sequence[View], pairs: Sequence[Pair], named: NamedTopics
) -> list[RecordedCamera]:
    if "panorama" in named:
        found = [survey.view(named["panorama"])]
    else:
        paired = {view for pair in (*named_as_pairs(views), *(pair.views for pair in pairs)) for view in pair}
        found = [view for view in views if view not in paired and _could_be_panorama(survey, view, pairs)]
        found = best(found, lambda view: (not view.is_dual_fisheye, view.is_colour, not view.is_deep))
        found = [view for view in found if view.topic == view.name or survey.views.get(view.name) not in found]
    return [
        RecordedCamera(PANO, (view.topic,), imu=named.get("imu") or _imu_beside(survey.bag, view)) for view in found
    ]


def _could_be_panorama(survey: Survey, view: View, pairs: Sequence[Pair]) -> bool:
    if view.size is None or survey.is_pinhole(view):
        return False
    # What is made from a pair that happens to be 2:1 has the pair's size.
    could_be_map = view.is_deep or any(view.size == pair.views[0].size and not view.is_colour for pair in pairs)
    is_map = could_be_map and MAP_WORDS.intersection(words_of(view.name))
    width, height = view.size
    return abs(width - 2 * height) <= max(ASPECT_TOLERANCE * width, 1) and not is_map


def _imu_beside(bag: Recording, view: View) -> str | None:
    topic = f"{view.name.rpartition('/')[0]}/imu"
    return topic if topic in bag.of_type(IMU) else None


def _check_one(candidates: Sequence[RecordedCamera], what: str, options: str) -> None:
    if len(candidates) > 1:
        listing = "".join(f"\n  {'  '.join(candidate.images)}" for candidate in candidates)
        raise InputError(
            f"the bag has more than one {what}: choose with {options}, or leave it out with --only:{listing}"
        )


def _with_truth(survey: Survey, camera: RecordedCamera, named: NamedTopics) -> RecordedCamera:
    truth = named.get(f"{camera.sensor.name}_truth") or _truth_near(survey, camera.images[0])
    return replace(camera, truth=truth, truth_info=truth and survey.own_info(truth))


def _truth_near(survey: Survey, image: str) -> str | None:
    """Only a topic that calls itself the truth, below the namespace that they share: a camera's own depth is not."""

    def shared(topic: str) -> int:
        return len(shared_namespace([topic, image]))

    def is_truth(topic: str) -> bool:
        is_picture = topic in survey.views and not survey.views[topic].is_deep
        return (
            shared(topic) > 0 and not is_picture and "truth" in "/".join(topic.strip("/").split("/")[shared(topic) :])
        )

    nearest = best(filter(is_truth, survey.bag.of_type(*TRUTH_TYPES)), shared)
    return nearest[0] if len(nearest) == 1 else None
