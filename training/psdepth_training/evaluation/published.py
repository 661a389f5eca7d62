"""The papers' own figures.

They are always shown apart from a run's. Nothing tells whether a folder holds a whole benchmark at the paper's size,
and an error in the pixels of a quarter-size copy would look four times better than it is.
"""

from dataclasses import dataclass

from .scoring import Figures

HEADING = "Published figures, which do not compare with those above unless benchmark, size and split are the same"

PANO = ("mre", "mae", "rmse", "rmse_log", "delta025", "delta05", "delta1", "delta2")
DELTAS = ("delta025", "delta05", "delta1")
MIDDLEBURY = tuple(f"non-occluded/{name}" for name in ("avgerr", "rms", "bad4", "bad2", "bad1", "a99"))
HR_RS = tuple(f"{region}{name}" for name in ("avgerr", "bad4") for region in ("0–25 m/", "25–60 m/", "60–115 m/", ""))


@dataclass(frozen=True)
class PublishedTable:
    conditions: str  # its benchmark, split and size
    rows: dict[str, Figures]  # by method

    def cells(self) -> list[list[str]]:
        """A row of headings, and then one for each method."""
        metrics = list(dict.fromkeys(metric for figures in self.rows.values() for metric in figures))
        rows = [
            [method, *(f"{figures[metric]:g}" if metric in figures else "" for metric in metrics)]
            for method, figures in self.rows.items()
        ]
        return [["", *metrics], *rows]


def _row(metrics: tuple[str, ...], *values: float) -> Figures:
    return dict(zip(metrics, values, strict=True))


# By the kind of data set.
PUBLISHED: dict[str, list[PublishedTable]] = {
    "matterport3d": [
        PublishedTable(
            "Matterport3D: all of val+test, at 1024×512",
            {
                "He et al., Table 2": _row(PANO, 0.097, 0.248, 0.443, 0.063, 0.486, 0.739, 0.906, 0.971),
                "He et al., normalised (Table 3)": _row(DELTAS, 0.578, 0.785, 0.909),
                "He et al., with 3D60 (Table 5)": _row(DELTAS, 0.690, 0.865, 0.969),
            },
        )
    ],
    "stanford2d3d": [
        PublishedTable(
            "Stanford2D3D: the paper's whole test split, at 1024×512",
            {
                "He et al., Table 2": _row(PANO, 0.098, 0.209, 0.394, 0.067, 0.464, 0.728, 0.903, 0.974),
                "He et al., normalised (Table 3)": _row(DELTAS, 0.600, 0.787, 0.910),
                "He et al., depth head only (Table 4)": _row(DELTAS, 0.531, 0.754, 0.893),
                "He et al., no plane head (Table 4)": _row(DELTAS, 0.574, 0.779, 0.904),
                "He et al., with 3D60 (Table 5)": _row(DELTAS, 0.689, 0.861, 0.953),
            },
        )
    ],
    "middlebury": [
        PublishedTable(
            "MiddEval3: the test set, whose ground truth is hidden, in full-size pixels",
            {"HSM-F, full-size test set (Table 1)": _row(MIDDLEBURY, 2.07, 10.3, 4.83, 10.2, 24.6, 39.2)},
        ),
        PublishedTable(
            "Middlebury 2014: 24 pairs of the additional scenes, without Shopvac, at half size",
            {"HSM-H, additional set (Table 2)": _row(("avgerr", "bad1", "bad2"), 4.01, 46.93, 26.88)},
        ),
    ],
    "argoverse": [
        PublishedTable(
            "HR-RS: the HSM paper's own driving pairs, not a split of Argoverse, matched at full, half or quarter size",
            {
                "HSM-F, on HR-RS (Table 6)": _row(HR_RS, 2.96, 2.88, 2.71, 2.82, 15.7, 16.7, 14.9, 15.5),
                "HSM-H, on HR-RS (Table 6)": _row(HR_RS, 3.04, 2.83, 3.01, 2.86, 18.9, 18.9, 19.7, 18.2),
                "HSM-Q, on HR-RS (Table 6)": _row(HR_RS, 3.69, 3.68, 3.80, 3.63, 30.3, 32.7, 33.4, 31.2),
                "SGBM2-Q, on HR-RS (Table 6)": _row(HR_RS, 12.90, 3.87, 3.11, 6.60, 50.8, 27.3, 19.5, 32.8),
            },
        )
    ],
}
