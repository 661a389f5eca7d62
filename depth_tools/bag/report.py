"""A run's metrics.json, report.html and summary."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from depth_core.metrics import Braking

from ..reports import plots
from ..reports.pages import rendered_page
from .band_errors import GOOD_COVERAGE, GOOD_MRE
from .finding.camera import RecordedCamera
from .run import ACTIVITIES, BagRun
from .scorecard import Scorecard
from .verdicts import LEAST_RIGHT, MOST_UNSAFE, SELF_CHECKS, summary

REFUSALS_LISTED = 5  # the commonest
PLOT_TITLES = {
    "mre": "Mean relative error",
    "scan_unsafe": "Unsafe beams (share of the scan)",
    "scan_unknown": "Unknown beams (share of the scan)",
    "density": "Density (share of pixels with a distance)",
    "latency_ms": "Latency (ms)",
    "stamp_skew_ms": "Stamp skew, right less left (ms)",
    "photometric_error": "Photometric error (grey levels)",
    "temporal_change": "Temporal stability (median relative change)",
}

# The figures on the page, with their formats. metrics.json has more.
HEADINGS = {
    "coverage": ("Pixels with a distance", "{:.0%}"),
    "mre": ("Mean relative error", "{:.1%}"),
    "mae": ("Mean error (m)", "{:.3f}"),
    "rmse": ("Root mean square error (m)", "{:.3f}"),
    "delta1": ("Pixels within 25%", "{:.1%}"),
    "avgerr": ("Mean disparity error (px)", "{:.2f}"),
    "bad2": ("Pixels over 2 px wrong", "{:.1f}%"),
}


@dataclass(frozen=True)
class Section:
    """One camera's part of the page."""

    camera: RecordedCamera
    scorecards: list[Scorecard]

    def plots(self) -> dict[str, bytes]:
        curves = {
            title: {card.label: card.series[name] for card in self.scorecards if name in card.series}
            for name, title in PLOT_TITLES.items()
        }
        curves["Frames dropped so far"] = {card.label: card.dropped() for card in self.scorecards}
        return {title: plots.curves(series, "Seconds into the bag", "") for title, series in curves.items() if series}


def write_report(run: BagRun, remark: str = "", unused_inputs: Sequence[str] = ()) -> None:
    sections = [Section(camera, scorecards) for camera, scorecards in run.scorecards.items()]
    bags = [str(path) for path in run.frames.bag.paths]
    notes = [*unused_inputs, *_notes(run)]
    metrics = {
        "bag": bags,
        "notes": notes,
        "seconds": {name: sum(frame[name] for frame in run.frame_seconds) for name in ACTIVITIES},
        "frame_seconds": run.frame_seconds,
        "sensors": {
            section.camera.sensor.name: {card.label: asdict(card.figures()) for card in section.scorecards}
            for section in sections
        },
    }
    run.folder.write("metrics.json", json.dumps(metrics, indent=1) + "\n")
    criteria = {"mre": GOOD_MRE, "coverage": GOOD_COVERAGE, "braking": Braking()}
    criteria |= {
        "unsafe": MOST_UNSAFE,
        "right": LEAST_RIGHT,
        "self_checks": [check.rule() for check in SELF_CHECKS.values()],
    }
    page = rendered_page(
        "bag.html",
        bags=bags,
        remark=remark,
        notes=notes,
        sections=sections,
        summary=summary,
        criteria=criteria,
        headings=HEADINGS,
    )
    run.folder.write("report.html", page)

    for section in sections:
        title = section.camera.sensor.title
        for card in section.scorecards:
            heading = f"{title}, {card.label}" if len(section.scorecards) > 1 else title
            print(f"{heading}: {summary(card.figures())}")
    for line in filter(None, [*notes, remark]):
        print(line)
    print(f"Open {run.folder.path / 'report.html'}")


def _notes(run: BagRun) -> list[str]:
    notes = []
    if run.frames.bag.damage:
        notes.append(run.frames.bag.damage)
    if run.stop_reason:
        notes.append(f"The run ended early, since {run.stop_reason}. The results so far are valid.")
    notes += [f"{count} corrupt messages on {topic} were skipped." for topic, count in run.frames.corrupt.items()]
    notes += [f"Ground truth went unused {count} times: {problem}." for problem, count in run.truth_problems.items()]
    for camera, (recorded, *_) in run.scorecards.items():
        title = camera.sensor.title
        for reason, count in recorded.refusals.most_common(REFUSALS_LISTED):
            notes.append(f"{title} refused {count} frames: {reason}.")
        notes += [f"{title}: {warning}." for warning in recorded.status.warnings]
        skew = run.frames.pairer.skew
        if len(camera.images) == 2 and skew and not (recorded.frames or recorded.refusals):
            notes.append(
                f"No images paired up: the right stamps are {1000 * skew:+.3f} ms from the left. "
                "Try --approximate-sync."
            )
    return notes
