"""psdepth stereo and psdepth pano: pictures, folders or videos in, result files out."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

import numpy as np

from depth_core.errors import InputError
from depth_core.geometry.clouds import write_ply
from depth_core.geometry.planes import Planes
from depth_core.pictures.files import write_pfm, write_picture
from depth_core.runtime.frame import Frame
from hsm_stereo_ros.frame import StereoFrame
from hsm_stereo_ros.pipeline import StereoPipeline
from hsm_stereo_ros.rig.drift_corrector import DriftCorrector
from hsm_stereo_ros.rig.pair import StereoPair
from pano_depth_ros.frame import PanoFrame
from pano_depth_ros.panorama import Panorama
from pano_depth_ros.pipeline import PanoPipeline
from pano_depth_ros.settings import PanoNodeSettings

from ..arguments.settings import given_settings
from ..footage.opening import open_footage
from ..footage.pairs import TAKEN_AS_BOTH, PairMaker
from ..footage.results import ResultFiles, Writer
from ..footage.shots import USUAL_RATE, Shot
from ..footage.tally import Tally

PAIR_FILES = ("disparity.pfm", "preview.png")
METRIC_FILES = ("depth.pfm", "cloud.ply", "rectified.png", "rectified.json")  # The last two are only for raw pairs.
PANORAMA_FILES = ("range.pfm", "planes.json", "cloud.ply", "preview.png")
NEXT_TO_NOTHING = 0.05  # of the pixels


def stereo(options: Namespace) -> None:
    paths = [path for path in (options.left, options.right) if path]
    footage = open_footage(paths, options.stride, pairs=True)
    maker = PairMaker(paths, options)
    names = _chosen_files(options.write, PAIR_FILES + METRIC_FILES if maker.calibration else PAIR_FILES)
    results = ResultFiles(options.output, footage, names, PAIR_FILES + METRIC_FILES)
    pipeline, tally, densities = StereoPipeline(maker.settings), Tally(), []
    is_one_rig = footage.is_video or bool(maker.calibration)  # Otherwise each pair has its own drift.

    def matched(shot: Shot) -> StereoFrame:
        pair = maker.pair(shot, shot.pictures())
        is_first = not (is_one_rig and tally.done)
        if is_first:
            pipeline.drift_corrector = DriftCorrector()
        frame = pipeline.process(pair, maker.settings)
        pipeline.review(frame)
        # A node corrects drift from the next frame on. Here the first pair serves as the next too.
        if is_first and (drift := pipeline.drift_corrector.drift):
            tally.warn(shot, drift.advice(pair.rig.camera.width))
            if maker.settings.correct_drift and drift.is_worth_correcting(pair.rig.camera.width):
                return pipeline.process(pair, maker.settings)
        return frame

    for shot, frame in tally.results(footage, matched):
        results.write(shot, _stereo_writers(frame, names))
        if len(shot.sources) == 1 and frame.density < NEXT_TO_NOTHING:
            tally.warn(shot, f"next to nothing matches. {TAKEN_AS_BOTH}")
        densities.append(frame.density)
    if densities:
        print(f"{results.summary()}\n{np.mean(densities):.0%} of the pixels are valid")
    tally.finish()


def pano(options: Namespace) -> None:
    footage = open_footage([options.image], options.stride, USUAL_RATE if options.use_motion else None)
    names = _chosen_files(options.write, PANORAMA_FILES)
    results = ResultFiles(options.output, footage, names, PANORAMA_FILES)
    given = {"use_motion": footage.is_video} | given_settings(options, PanoNodeSettings)
    settings = PanoNodeSettings.checked(**given)
    pipeline, tally, densities = PanoPipeline(settings), Tally(), []

    def estimated(shot: Shot) -> PanoFrame:
        sphere = shot.photo_sphere()
        up = np.array(options.up) if options.up else sphere.up
        panorama = Panorama.checked(sphere.picture, up, shot.stamp, sphere.hidden)
        try:
            return pipeline.process(panorama, settings)
        except InputError:
            if options.up or sphere.up is None or sphere.hidden is not None:
                raise
        # An editor that levels a photo may leave its tags as they were.
        frame = pipeline.process(Panorama.checked(sphere.picture, None, shot.stamp), settings)
        tally.warn(shot, "its GPano pose contradicts the picture, which is levelled by itself instead")
        return frame

    planes = ""
    for shot, frame in tally.results(footage, estimated):
        results.write(shot, _pano_writers(frame, names))
        tally.warn(shot, frame.result.fault)
        densities.append(frame.density)
        planes = "" if shot.name else f", with {len(frame.planes)} planes"
    if densities:
        print(f"{results.summary()}\n{np.mean(densities):.0%} of the pixels are valid{planes}")
    tally.finish()


def _chosen_files(listing: str | None, names: Sequence[str]) -> Sequence[str]:
    chosen = [name.strip() for name in listing.split(",")] if listing else names
    if unknown := set(chosen) - set(names):
        advice = (
            "give --calib"
            if unknown <= set(METRIC_FILES) and names == PAIR_FILES
            else f"choose among {','.join(names)}"
        )
        raise InputError(f"cannot write {min(unknown)!r}: {advice}")
    return chosen


def _shared_writers(frame: Frame, names: Sequence[str]) -> dict[str, Writer]:
    writers: dict[str, Writer] = {"preview.png": lambda path: write_picture(path, frame.preview())}
    if "cloud.ply" in names:
        cloud = frame.cloud()  # If it does not fit in memory, the earlier results stay.
        writers["cloud.ply"] = lambda path: write_ply(path, cloud)
    return writers


def _stereo_writers(frame: StereoFrame, names: Sequence[str]) -> dict[str, Writer]:
    writers = _shared_writers(frame, names)
    writers["disparity.pfm"] = partial(write_pfm, values=frame.result.disparity)
    writers["depth.pfm"] = lambda path: write_pfm(path, frame.distance)
    if frame.pair.rectification:
        writers["rectified.png"] = partial(write_picture, rgb=frame.pair.left)
        writers["rectified.json"] = lambda path: path.write_text(_rig_json(frame.pair))
    return writers


def _pano_writers(frame: PanoFrame, names: Sequence[str]) -> dict[str, Writer]:
    writers = _shared_writers(frame, names)
    writers["range.pfm"] = partial(write_pfm, values=frame.distance)
    writers["planes.json"] = lambda path: path.write_text(_planes_json(frame.planes))
    return writers


def _rig_json(pair: StereoPair) -> str:
    record = asdict(pair.rig.camera) | {"baseline": pair.rig.baseline, "rotation": pair.turn.tolist()}
    return json.dumps(record, indent=1) + "\n"


def _planes_json(planes: Planes) -> str:
    records = [
        {
            "id": plane.id,
            "kind": plane.kind.name.lower(),
            "equation": np.round(plane.equation, 6).tolist(),
            "area": round(plane.area, 4),
            "outline": np.round(plane.outline, 4).tolist(),
        }
        for plane in planes
    ]
    return json.dumps(records, indent=1) + "\n"
