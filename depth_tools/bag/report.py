"""A run's metrics.json, report.html and summary."""

import json
from typing import Any

from depth_core.metrics import Braking

from ..reports import plots
from ..reports.pages import rendered_page
from .processing import ACTIVITIES, Run
from .scorecard import GOOD_COVERAGE, GOOD_MRE, Verdict

TITLES = {"stereo": "Stereo", "pano": "Panorama"}
SERIES = {
    "mre": "Mean relative error",
    "density": "Density (share of pixels with a distance)",
    "latency_ms": "Latency (ms)",
    "stamp_skew_ms": "Stamp skew, right less left (ms)",
    "photometric_error": "Photometric error (grey levels)",
    "temporal_change": "Temporal stability (median relative change)",
}


def write_report(run: Run, remark: str = "") -> None:
    sensors = {
        sensor: {verdict.label: verdict.record() for verdict in verdicts} for sensor, verdicts in run.verdicts.items()
    }
    notes = _notes(run)
    record = {
        "bag": [str(path) for path in run.frames.bag.paths],
        "notes": notes,
        "seconds": {name: sum(frame[name] for frame in run.frame_seconds) for name in ACTIVITIES},
        "frame_seconds": run.frame_seconds,
        "sensors": sensors,
    }
    run.folder.write("metrics.json", json.dumps(record, indent=1) + "\n")
    sections = [
        {
            "title": TITLES[sensor],
            "topics": run.frames.cameras[sensor],
            "runs": [
                (verdict, sensors[sensor][verdict.label], _summary(sensors[sensor][verdict.label]))
                for verdict in verdicts
            ],
            "plots": _plots(verdicts),
        }
        for sensor, verdicts in run.verdicts.items()
    ]
    criteria = {"mre": GOOD_MRE, "coverage": GOOD_COVERAGE, "braking": Braking()}
    page = rendered_page(
        "bag.html",
        bags=record["bag"],
        remark=remark,
        notes=notes,
        sections=sections,
        criteria=criteria,
    )
    run.folder.write("report.html", page)
    for sensor, labelled in sensors.items():
        for label, figures in labelled.items():
            print(f"{TITLES[sensor]}{f', {label}' * (len(labelled) > 1)}: {_summary(figures)}")
    print(*notes, *[remark] * bool(remark), f"Open {run.folder.path / 'report.html'}", sep="\n")


def _summary(figures: dict[str, Any]) -> str:
    counted, overall = (
        f"{figures['frames']} frames, {figures['dropped']:.0f} dropped",
        figures["by_range"].get("all", {}),
    )
    if "mre" in overall:
        reach, speed, verdict = figures["good_range_m"], figures["stopping_speed_m_s"], "It is good at no distance"
        if reach:
            verdict = (
                f"Good from {reach[0]:g} to {reach[1]:.1f} m, within which a vehicle stops from {3.6 * speed:.0f} km/h"
            )
        return (
            f"{counted}. Mean error {overall['mre']:.1%} ({overall['mae']:.3f} m) "
            f"on {overall['coverage']:.0%} of the true pixels. {verdict}."
        )
    if overall or not figures["frames"]:
        return f"{counted}. No distance could be scored."
    medians = figures["medians"]
    checks = [f"density {medians['density']:.0%}"]
    checks += (
        [f"photometric error {medians['photometric_error']:.1f} grey levels"] if "photometric_error" in medians else []
    )
    checks += [f"change between frames {medians['temporal_change']:.1%}"] if "temporal_change" in medians else []
    return f"{counted}. With no ground truth, accuracy is unknown: {', '.join(checks)}."


def _notes(run: Run) -> list[str]:
    notes = [
        run.frames.bag.damage,
        run.stopped and f"The run ended early, since {run.stopped}. The results so far are valid.",
    ]
    notes += [f"{count} corrupt messages on {topic} were skipped." for topic, count in run.frames.corrupt.items()]
    notes += [f"Ground truth went unused {count} times: {problem}." for problem, count in run.truth_problems.items()]
    for sensor, verdicts in run.verdicts.items():
        notes += [
            f"{TITLES[sensor]} refused {count} frames: {reason}."
            for reason, count in verdicts[0].refusals.most_common(5)
        ]
        notes += [f"{TITLES[sensor]}: {warning}." for warning in verdicts[0].warnings]
        skew = run.frames.pairer.skew
        if sensor == "stereo" and skew and not verdicts[0].dropped():
            notes.append(
                f"No images paired up: the right stamps are {1000 * skew:+.3f} ms from the left. "
                "Try --approximate-sync."
            )
    return [note for note in notes if note]


def _plots(verdicts: list[Verdict]) -> dict[str, bytes]:
    curves = {
        title: {verdict.label: verdict.series[name] for verdict in verdicts if name in verdict.series}
        for name, title in SERIES.items()
    }
    curves["Frames dropped so far"] = {verdict.label: verdict.dropped() for verdict in verdicts}
    return {title: plots.curves(series, "Seconds into the bag", "") for title, series in curves.items() if series}
