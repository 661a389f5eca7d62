"""psdepth bag."""

from argparse import Namespace
from collections.abc import Mapping
from functools import partial
from typing import Any

from depth_core.errors import InputError
from depth_core.files.output_folder import OutputFolder
from depth_core.runtime.memory import keep_freed_memory
from depth_core.runtime.settings import NodeSettings
from hsm_stereo_ros.settings import StereoNodeSettings
from pano_depth_ros.inputs import STEREO_PLANES_TOPIC
from pano_depth_ros.settings import PanoNodeSettings

from ..arguments.settings import given_settings
from ..bag.discovery import find_cameras
from ..bag.estimation import OfflineAnswerer
from ..bag.frames import FrameReader, Span
from ..bag.processing import Run
from ..bag.recording import Recording
from ..bag.report import write_report
from ..sensors import SENSORS

SETTINGS: dict[str, type[NodeSettings]] = {"stereo": StereoNodeSettings, "pano": PanoNodeSettings}
TOPIC_OPTIONS = ("left", "right", "left_info", "right_info", "panorama", "imu", "stereo_truth", "pano_truth")
OUTPUTS = ("bag", "metrics.json", "report.html")


def bag(options: Namespace) -> None:
    if options.stride < 1 or not 0 <= options.start <= options.end:
        raise InputError("--stride must be at least 1, and --start between 0 and --end")
    known = sorted({topic.name for sensor in SENSORS.values() for topic in sensor.topics})
    topics = options.topics and [topic.strip() for topic in options.topics.split(",")]
    if unknown := set(topics or ()) - set(known):
        raise InputError(f"there is no output {min(unknown)!r}: choose among {','.join(known)}")
    folder = _output_folder(options)
    keep_freed_memory()
    with Recording(options.bags) as recording:
        cameras = find_cameras(recording, {name: getattr(options, name) for name in TOPIC_OPTIONS}, options.only)
        variants = {sensor: _variants(sensor, options) for sensor in cameras}
        if options.compare and all(len(labelled) == 1 for labelled in variants.values()):
            raise InputError(
                "--compare changes nothing for this bag's cameras: give, say, level=medium or stereo-checkpoint=FILE"
            )
        if options.export and not any(camera.truth for camera in cameras.values()):
            raise InputError("--export needs ground truth: name it with --stereo-truth or --pano-truth")
        answerers = {
            sensor: {label: OfflineAnswerer(SENSORS[sensor], settings) for label, settings in labelled.items()}
            for sensor, labelled in variants.items()
        }
        _share_the_ground(answerers)
        for sensor, camera in cameras.items():
            print(
                f"{sensor}: {' and '.join(camera.images)}; "
                f"ground truth: {camera.truth or f'none, or give --{sensor}-truth'}"
            )
        folder.clear()
        pairing = StereoNodeSettings.checked(**given_settings(options, StereoNodeSettings))
        frames = FrameReader(recording, cameras, pairing, Span(options.start, options.end, options.stride))
        run = Run(frames, answerers, folder, topics, options.export, options.camera_height)
        run.execute()
        write_report(run)
    if run.stopped:
        raise InputError(f"the run ended early, since {run.stopped}")
    if empty := [sensor for sensor, verdicts in run.verdicts.items() if not verdicts[0].frames]:
        raise InputError(f"no {empty[0]} frame could be processed: see above")


def _share_the_ground(answerers: Mapping[str, Mapping[str, OfflineAnswerer]]) -> None:
    for pano in answerers.get("pano", {}).values():
        if isinstance(pano.settings, PanoNodeSettings) and pano.settings.height_from_stereo:
            if "stereo" not in answerers:
                raise InputError("--height-from-stereo needs a stereo pair in the bag")
            next(iter(answerers["stereo"].values())).plane_listeners.append(
                partial(pano.add_input, STEREO_PLANES_TOPIC)
            )


def _output_folder(options: Namespace) -> OutputFolder:
    folder = OutputFolder(options.output, "bag")
    folder.check(OUTPUTS, options.bags)
    if options.export:
        folder.check([f"export/{sensor}" for sensor in SENSORS], options.bags)
    if folder.results() and not options.overwrite:
        raise InputError(f"{folder.path} holds earlier results: choose another folder, or give --overwrite")
    return folder


def _variants(sensor: str, options: Namespace) -> dict[str, NodeSettings]:
    """The settings given, and then those to compare with, if they differ for this sensor."""
    group = SETTINGS[sensor]
    given: dict[str, Any] = given_settings(options, group) | {"checkpoint": getattr(options, f"{sensor}_checkpoint")}
    given["scan_frame"] = getattr(options, f"{sensor}_scan_frame")
    changes = {}
    for change in options.compare:
        key, _, value = change.partition("=")
        key = key.strip().replace("-", "_")
        if key == "checkpoint" or not any(
            key.removeprefix(f"{name}_") in other.model_fields for name, other in SETTINGS.items()
        ):
            raise InputError(
                f"cannot compare {change}: write an option and a value, as in level=medium or stereo-checkpoint=FILE"
            )
        if key.removeprefix(f"{sensor}_") in group.model_fields:
            changes[key.removeprefix(f"{sensor}_")] = value
    variants = {"as given": group.checked(**given)}
    if changes:
        variants[", ".join(f"{key}={value}" for key, value in changes.items())] = group.checked(**given | changes)
    return variants
