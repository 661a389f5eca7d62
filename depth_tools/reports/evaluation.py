"""An evaluation's tables, metrics.json and report.html."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from tabulate import tabulate

from depth_core.files.output_folder import OutputFolder
from depth_core.metrics import STOPPING_RANGES, Braking
from psdepth_training.evaluation.published import HEADING, PublishedTable
from psdepth_training.evaluation.scoring import Figures, Scores

from . import plots
from .pages import KMH_PER_METRE_A_SECOND, rendered_page

REPORT_FILES = ("metrics.json", "report.html")
OURS = "ours"  # the method that is being evaluated

Table = list[list[str]]  # Its first row has the headings.
Curves = dict[str, dict[float, float]]  # avgerr by method and by the amount of a change


@dataclass(frozen=True)
class Section:
    title: str
    scores: Scores
    published: list[PublishedTable]

    @property
    def scored_samples(self) -> int:
        return len(self.scores.samples) - len(self.scores.problems())

    def tables(self) -> list[Table]:
        """One for each set of metrics, with a row for each region and method."""
        tables: dict[tuple[str, ...], Table] = {}
        for region, methods in self._means_by_region().items():
            if metrics := tuple(methods.get(OURS, ())):
                table = tables.setdefault(metrics, [["", "", *metrics]])
                for method, figures in methods.items():
                    cells = [f"{figures[metric]:.3f}" if metric in figures else "" for metric in metrics]
                    table.append([region, method, *cells])
        return list(tables.values())

    def studies(self) -> dict[str, Curves]:
        """The means over the samples, for each robustness study."""
        samples: dict[str, list[Curves]] = defaultdict(list)
        for sample in self.scores.samples:
            for study, curves in sample.studies.items():
                samples[study].append(curves)
        return {study: _mean_curves(curves) for study, curves in samples.items()}

    def plots(self) -> dict[str, bytes]:
        return {study: plots.curves(curves, study, "avgerr (px)") for study, curves in self.studies().items()}

    def metrics(self) -> dict[str, object]:
        return {
            "means": {method: self.scores.means(method) for method in self.scores.methods()},
            "published": {method: row for table in self.published for method, row in table.rows.items()},
            "published_conditions": {method: table.conditions for table in self.published for method in table.rows},
            "robustness": self.studies(),
            "skipped": self.scores.problems(),
            "samples": {sample.name: sample.figures for sample in self.scores.samples if sample.figures},
        }

    def _means_by_region(self) -> dict[str, dict[str, Figures]]:
        """A figure's key is "region/metric", or only its metric if it covers all pixels."""
        regions: dict[str, dict[str, Figures]] = defaultdict(lambda: defaultdict(dict))
        for method in self.scores.methods():
            for key, value in self.scores.means(method).items():
                region, _, metric = key.rpartition("/")
                regions[region or "all"][method][metric] = value
        return regions


def write_report(
    sections: Sequence[Section], protocol: str, settings: Mapping[str, object], folder: OutputFolder
) -> None:
    for section in sections:
        _print(section)
    stops = _stopping_speeds(sections)
    metrics = {
        "settings": settings,
        "protocol": protocol,
        "stopping_speed_kmh": stops,
        "sets": {section.title: section.metrics() for section in sections},
    }
    folder.write("metrics.json", json.dumps(metrics, indent=1) + "\n")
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


def _mean_curves(samples: Sequence[Curves]) -> Curves:
    return {
        method: {amount: float(np.mean([sample[method][amount] for sample in samples])) for amount in curve}
        for method, curve in samples[0].items()
    }


def _stopping_speeds(sections: Sequence[Section]) -> dict[int, int]:
    """In km/h, by metres. There are none unless a set has a calibration, and so has regions such as "0–25 m"."""
    if not any("m/" in key for section in sections for key in section.scores.means(OURS)):
        return {}
    return {far: round(KMH_PER_METRE_A_SECOND * Braking().speed(far)) for _, far in STOPPING_RANGES}


def _print(section: Section) -> None:
    print(f"\n{section.title}: {section.scored_samples} samples")
    for table in section.tables():
        print(tabulate(table, "firstrow", "plain", floatfmt=".3f"))
    for problem in section.scores.problems():
        print(f"skipped: {problem}")
    if section.published:
        print(f"\n{HEADING}")
    for published in section.published:
        print(f"\n{published.conditions}\n{tabulate(published.cells(), 'firstrow', 'plain')}")
