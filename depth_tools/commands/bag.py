"""psdepth bag."""

from argparse import Namespace
from collections.abc import Mapping, Sequence

from depth_core.errors import InputError
from depth_core.files.output_folder import OutputFolder
from depth_core.runtime.sensor import SomeSensor
from depth_core.runtime.settings import NodeSettings
from hsm_stereo_ros.rig.calibration_files import CalibrationFile
from hsm_stereo_ros.settings import StereoNodeSettings
from pano_depth_ros.settings import PanoNodeSettings

from ..arguments.bags import INPUT_OPTIONS, PER_SENSOR_SETTINGS
from ..arguments.settings import given_settings
from ..bag.discovery import find_cameras
from ..bag.finding.camera import NamedTopics, RecordedCamera
from ..bag.finding.imu import with_imu
from ..bag.finding.survey import ODOMETRY
from ..bag.frames import FrameReader, Span
from ..bag.processors import OfflineProcessor
from ..bag.recording import Recording
from ..bag.report import write_report
from ..bag.run import RESULT_FILES, BagRun
from ..sensors import PANO, SENSORS, STEREO

AS_GIVEN = "as given"  # the label of the settings whose outputs are recorded
COMPARE_EXAMPLES = "level=medium or stereo-checkpoint=FILE"

Processors = Mapping[RecordedCamera, Mapping[str, OfflineProcessor]]  # each camera's, by label


def bag(options: Namespace) -> None:
    if options.stride < 1 or not 0 <= options.start <= options.end:
        raise InputError("--stride must be at least 1, and --start between 0 and --end")
    topics = _chosen_topics(options.topics)
    folder = _output_folder(options)
    pairing = _stereo_settings(options)
    with Recording(options.bags) as recording:
        duration = (recording.end - recording.start) / 1e9
        if options.start > duration:
            raise InputError(f"--start is {options.start:g} s, but the bag lasts only {duration:.2f} s")
        cameras = find_cameras(recording, _named_topics(options), options.only, pairing)
        masked = cameras[-1].sensor  # the panorama, if there is one
        setattr(options, f"{masked.name}_mask", getattr(options, f"{masked.name}_mask") or options.mask)
        unused_inputs: list[str] = []
        if masked is PANO:
            settings = _settings_by_label(PANO, options)[AS_GIVEN]
            assert isinstance(settings, PanoNodeSettings)
            cameras[-1], unused_inputs = with_imu(recording, cameras[-1], settings)
        if not cameras[0].odometry and (several := recording.of_type(ODOMETRY)):
            unused_inputs.append(f"No odometry is used, since there are several: give --odom {' or '.join(several)}.")
        processors = _processors(cameras, options)
        for camera in cameras:
            truth = camera.truth or f"none, or give --{camera.sensor.name}-truth"
            inputs = " and ".join(filter(None, [*camera.images, camera.imu, camera.odometry]))
            print(f"{camera.sensor.name}: {inputs}; ground truth: {truth}")
        frames = FrameReader(recording, cameras, pairing, Span(options.start, options.end, options.stride))
        folder.clear()
        run = BagRun(frames, processors, folder, topics, options.export, options.camera_height, options.compress)
        run.execute()
        write_report(run, unused_inputs=unused_inputs)
    if run.stop_reason:
        raise InputError(f"the run ended early, since {run.stop_reason}")
    for camera, scorecards in run.scorecards.items():
        if not scorecards[0].frames:
            raise InputError(f"no {camera.sensor.name} frame could be processed: see above")


def _chosen_topics(listing: str | None) -> list[str]:
    known = {topic.name for sensor in SENSORS for topic in sensor.topics}
    chosen = [topic.strip() for topic in listing.split(",")] if listing else []
    if unknown := set(chosen) - known:
        raise InputError(f"there is no output {min(unknown)!r}: choose among {','.join(sorted(known))}")
    return chosen


def _stereo_settings(options: Namespace) -> StereoNodeSettings:
    if options.calib:
        options.calibration = ",".join(map(str, options.calib))
    settings = StereoNodeSettings.checked(**given_settings(options, StereoNodeSettings))
    if settings.calibration:
        CalibrationFile(settings.calibration_paths)  # A bad one is refused before the earlier results go.
    return settings


def _named_topics(options: Namespace) -> NamedTopics:
    names = [*INPUT_OPTIONS, *(f"{sensor.name}_truth" for sensor in SENSORS)]
    return {name: topic for name in names if (topic := getattr(options, name))}


def _output_folder(options: Namespace) -> OutputFolder:
    folder = OutputFolder(options.output, "bag")
    folder.check(RESULT_FILES, options.bags)
    if options.export:
        folder.check([f"export/{sensor.name}" for sensor in SENSORS], options.bags)
    if folder.results() and not options.overwrite:
        raise InputError(f"{folder.path} holds earlier results: choose another folder, or give --overwrite")
    return folder


def _processors(cameras: Sequence[RecordedCamera], options: Namespace) -> Processors:
    variants = {camera: _settings_by_label(camera.sensor, options) for camera in cameras}
    if options.compare and all(len(labelled) == 1 for labelled in variants.values()):
        raise InputError(f"--compare changes nothing for this bag's cameras: give, say, {COMPARE_EXAMPLES}")
    if options.export and not any(camera.truth for camera in cameras):
        raise InputError("--export needs ground truth: name it with --stereo-truth or --pano-truth")
    processors = {
        camera: {label: OfflineProcessor(camera.sensor, settings) for label, settings in labelled.items()}
        for camera, labelled in variants.items()
    }
    _connect(processors)
    return processors


def _settings_by_label(sensor: SomeSensor, options: Namespace) -> dict[str, NodeSettings]:
    """The settings given, and then those to compare with, if they differ for this sensor."""
    given = given_settings(options, sensor.settings_type)
    given |= {name: getattr(options, f"{sensor.name}_{name}") for name in PER_SENSOR_SETTINGS}
    changes = _changes(sensor, options.compare)
    variants = {AS_GIVEN: sensor.settings_type.checked(**given)}
    if changes:
        label = ", ".join(f"{name}={value}" for name, value in changes.items())
        variants[label] = sensor.settings_type.checked(**given | changes)
    return variants


def _changes(sensor: SomeSensor, comparisons: Sequence[str]) -> dict[str, str]:
    changes = {}
    for comparison in comparisons:
        option, _, value = comparison.partition("=")
        option = option.strip().replace("-", "_")
        # No checkpoint suits both sensors.
        if option == "checkpoint" or not any(_setting_for(other, option) for other in SENSORS):
            raise InputError(f"cannot compare {comparison}: write an option and a value, as in {COMPARE_EXAMPLES}")
        if name := _setting_for(sensor, option):
            changes[name] = value
    return changes


def _setting_for(sensor: SomeSensor, option: str) -> str | None:
    """The option may begin with a sensor's name, and is then only that sensor's."""
    name = option.removeprefix(f"{sensor.name}_")
    return name if name in sensor.settings_type.model_fields else None


def _connect(processors: Processors) -> None:
    """As the panorama's node would subscribe to the stereo node."""
    by_sensor = {camera.sensor: labelled for camera, labelled in processors.items()}
    for pano in by_sensor.get(PANO, {}).values():
        if STEREO in by_sensor:
            pano.listen_to(by_sensor[STEREO][AS_GIVEN])
        elif isinstance(pano.settings, PanoNodeSettings) and pano.settings.height_from_stereo:
            raise InputError("--height-from-stereo needs a stereo pair in the bag")
