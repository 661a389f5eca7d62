"""psdepth eval: a table, JSON and a page for one checkpoint on one or more data sets."""

import json
from argparse import Namespace
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from depth_core.errors import InputError
from depth_core.files.output_folder import OutputFolder
from depth_core.metrics import STOPPING_RANGES, Braking
from hsm_stereo_ros.estimator import StereoEstimator
from hsm_stereo_ros.settings import StereoSettings
from psdepth_training.datasets import find_items, sensor_of
from psdepth_training.evaluation import pano, stereo, submission
from psdepth_training.evaluation.published import HEADING, PUBLISHED, PublishedTable
from psdepth_training.evaluation.scoring import Figures, Scores, ranks, score_items

from ..arguments.settings import given_settings
from ..reports import plots
from ..reports.pages import rendered_page

Table = list[list[str]]


@dataclass(frozen=True)
class Section:
    title: str
    scores: Scores
    published: list[PublishedTable]

    def tables(self) -> list[Table]:
        """One for each kind of figure, with a row for each method and region."""
        rows = {method: self.scores.means(method) for method in self.scores.methods()}
        regions: dict[str, dict[str, Figures]] = defaultdict(lambda: defaultdict(dict))
        for method, figures in rows.items():
            for key, value in figures.items():
                region, _, metric = key.rpartition("/")
                regions[region][method][metric] = value
        tables: dict[tuple[str, ...], Table] = {}
        for region, methods in regions.items():
            if metrics := tuple(methods.get("ours", ())):
                table = tables.setdefault(metrics, [["", "", *metrics]])
                table += [
                    [region or "all", method, *(f"{row[name]:.3f}" if name in row else "" for name in metrics)]
                    for method, row in methods.items()
                ]
        return list(tables.values())

    def studies(self) -> dict[str, dict[str, dict[float, float]]]:
        """Mean avgerr by study, method and amount."""
        runs: dict[str, list[dict[str, dict[float, float]]]] = defaultdict(list)
        for sample in self.scores.samples:
            for study, methods in sample.studies.items():
                runs[study].append(methods)
        return {
            study: {
                method: {amount: float(np.mean([run[method][amount] for run in group])) for amount in curve}
                for method, curve in group[0].items()
            }
            for study, group in runs.items()
        }

    def plots(self) -> dict[str, bytes]:
        return {study: plots.curves(methods, study, "avgerr (px)") for study, methods in self.studies().items()}

    def record(self) -> dict[str, Any]:
        return {
            "means": {method: self.scores.means(method) for method in self.scores.methods()},
            "published": {method: row for table in self.published for method, row in table.rows.items()},
            "published_conditions": {method: table.conditions for table in self.published for method in table.rows},
            "robustness": self.studies(),
            "skipped": self.scores.problems(),
            "samples": {sample.name: sample.figures for sample in self.scores.samples if sample.figures},
        }


def evaluate(options: Namespace) -> None:
    if len(options.sets) % 2:
        raise InputError("give each data set as its kind and then its folder, as in: kitti2015 data/kitti2015")
    sets = [(kind, Path(path)) for kind, path in zip(options.sets[::2], options.sets[1::2], strict=True)]
    sensor, *others = {sensor_of(kind) for kind, _ in sets}
    if others:
        raise InputError("stereo and panorama sets need different networks: evaluate them apart")
    items = [find_items(kind, path, options.split) for kind, path in sets]
    settings, state = given_settings(options, StereoSettings), ranks()
    if state.num_processes > 1:
        settings.setdefault("device", str(state.device))
    folder = OutputFolder(options.output, "eval")
    scorers = [_scorer(kind, settings, options, folder) for kind, _ in sets]
    submissions = [f"submission/{kind}" for kind, _ in sets if options.submission]
    folder.check(["metrics.json", "report.html", *submissions])
    state.wait_for_everyone()
    if state.is_main_process:
        folder.clear()
    state.wait_for_everyone()

    sections = []
    for (kind, path), members, scorer in zip(sets, items, scorers, strict=True):
        for group, scores in score_items(members, scorer).by_group().items():
            sections.append(Section(f"{kind} {path} {group}".strip(), scores, PUBLISHED.get(kind, [])))
    if state.is_main_process:
        _report(sections, sensor, settings, folder)
    state.destroy_process_group()
    if not options.submission and not any(section.scores.methods() for section in sections):
        raise InputError("no sample could be scored")


def _scorer(kind: str, settings: dict[str, Any], options: Namespace, folder: OutputFolder) -> Any:
    if options.submission and kind not in submission.KINDS:
        raise InputError(f"submission files are written for {', '.join(submission.KINDS)}, not {kind}")
    if sensor_of(kind) == "pano":
        if options.robustness:
            raise InputError("the robustness studies are for stereo")
        return pano.PanoScorer(settings)
    StereoEstimator(**settings)  # A bad setting or checkpoint is one error, not one for each sample.
    submit = partial(submission.write_submission, kind, folder) if options.submission else None
    return stereo.StereoScorer(settings, not options.no_baseline, options.robustness, submit)


def _report(sections: list[Section], sensor: str, settings: dict[str, Any], folder: OutputFolder) -> None:
    protocol = stereo.PROTOCOL if sensor == "stereo" else pano.PROTOCOL
    calibrated = any("m/" in metric for section in sections for metric in section.scores.means("ours"))
    stops = {far: round(3.6 * Braking().speed(far)) for _, far in STOPPING_RANGES if calibrated}
    for section in sections:
        print(f"\n{section.title}: {len(section.scores.samples) - len(section.scores.problems())} samples")
        for table in section.tables():
            widths = [max(map(len, column)) for column in zip(*table, strict=True)]
            for row in table:
                print(
                    "  ".join(
                        cell.ljust(width) if index < 2 else cell.rjust(width)
                        for index, (cell, width) in enumerate(zip(row, widths, strict=True))
                    )
                )
        for problem in section.scores.problems():
            print(f"skipped: {problem}")
        if section.published:
            print(f"\n{HEADING}")
        for published in section.published:
            print(f"\n{published.conditions}\n{tabulate(published.cells(), 'firstrow', 'plain')}")
    record = {
        "settings": settings,
        "protocol": protocol,
        "stopping_speed_kmh": stops,
        "sets": {section.title: section.record() for section in sections},
    }
    folder.write("metrics.json", json.dumps(record, indent=1) + "\n")
    page = rendered_page(
        "eval.html",
        sections=sections,
        settings=settings,
        protocol=protocol,
        published_heading=HEADING,
        stops=stops,
        braking=Braking(),
    )
    folder.write("report.html", page)
    print(f"\n{protocol}\nWrote {folder.path / 'metrics.json'} and {folder.path / 'report.html'}")
