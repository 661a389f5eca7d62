"""psdepth eval: scores one checkpoint on one or more data sets."""

from argparse import Namespace
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

from depth_core.errors import InputError
from depth_core.files.output_folder import OutputFolder
from hsm_stereo_ros.estimator import StereoEstimator
from hsm_stereo_ros.settings import StereoSettings
from psdepth_training.datasets import find_items, sensor_of
from psdepth_training.datasets.items import Item, PanoItem
from psdepth_training.evaluation import pano, sequences, stereo, submission
from psdepth_training.evaluation.published import PUBLISHED
from psdepth_training.evaluation.scoring import Named, SampleScore, ranks, score_items

from ..arguments.settings import given_settings
from ..reports.evaluation import REPORT_FILES, Section, write_report
from ..sensors import STEREO

Scorer = Callable[[Named, bool], SampleScore]  # It is given only its own sensor's items.


@dataclass(frozen=True)
class DataSet:
    kind: str
    path: Path
    items: list[Item]

    @property
    def is_stereo(self) -> bool:
        return sensor_of(self.kind) == STEREO.name


def evaluate(options: Namespace) -> None:
    sets = _data_sets(options.sets, options.split)
    settings = given_settings(options, StereoSettings)
    state = ranks()
    if state.num_processes > 1:
        settings.setdefault("device", str(state.device))
    folder = OutputFolder(options.output, "eval")
    scorers = [_scorer(data_set, settings, options, folder) for data_set in sets]
    folder.check(REPORT_FILES)
    if options.submission:
        folder.check(f"submission/{data_set.kind}" for data_set in sets)
    state.wait_for_everyone()
    if state.is_main_process:
        folder.clear()
    state.wait_for_everyone()

    sections = []
    for data_set, scorer in zip(sets, scorers, strict=True):
        items = sequences.drives_of(cast(list[PanoItem], data_set.items)) if options.sequences else data_set.items
        for group, scores in score_items(items, scorer).by_group().items():
            title = f"{data_set.kind} {data_set.path} {group}".strip()
            sections.append(Section(title, scores, [] if options.sequences else PUBLISHED.get(data_set.kind, [])))
    if state.is_main_process:
        protocol = stereo.PROTOCOL if sets[0].is_stereo else sequences.PROTOCOL if options.sequences else pano.PROTOCOL
        write_report(sections, protocol, settings, folder)
    state.destroy_process_group()
    if not options.submission and not any(section.scores.methods() for section in sections):
        raise InputError("no sample could be scored")


def _data_sets(words: Sequence[str], split: str) -> list[DataSet]:
    if len(words) % 2:
        raise InputError("give each data set as its kind and then its folder, as in: kitti2015 data/kitti2015")
    kinds = words[::2]
    paths = map(Path, words[1::2])
    if len(set(map(sensor_of, kinds))) > 1:
        raise InputError("stereo and panorama sets need different networks: evaluate them apart")
    return [DataSet(kind, path, find_items(kind, path, split)) for kind, path in zip(kinds, paths, strict=True)]


def _scorer(data_set: DataSet, settings: Mapping[str, object], options: Namespace, folder: OutputFolder) -> Scorer:
    if options.submission and data_set.kind not in submission.KINDS:
        raise InputError(f"submission files are written for {', '.join(submission.KINDS)}, not {data_set.kind}")
    if not data_set.is_stereo:
        if options.robustness:
            raise InputError("the robustness studies are for stereo")
        return cast(Scorer, sequences.DriveScorer(settings) if options.sequences else pano.PanoScorer(settings))
    if options.sequences:
        raise InputError("--sequences is for panoramas")
    StereoEstimator(**settings)  # A bad setting or checkpoint is one error, not one for each sample.
    submit = partial(submission.write_submission, data_set.kind, folder) if options.submission else None
    return cast(Scorer, stereo.StereoScorer(settings, not options.no_baseline, options.robustness, submit))
