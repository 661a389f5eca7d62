"""The papers' own figures. They are for whole benchmarks, and so compare only with the same."""

from .scoring import Figures

PANO = ("mre", "mae", "rmse", "rmse_log", "delta025", "delta05", "delta1", "delta2")
DELTAS = PANO[4:7]
MIDDLEBURY = tuple(f"non-occluded/{name}" for name in ("avgerr", "rms", "bad4", "bad2", "bad1", "a99"))
HR_RS = tuple(f"{region}{name}" for name in ("avgerr", "bad4") for region in ("0–25 m/", "25–60 m/", "60–115 m/", ""))


def _row(metrics: tuple[str, ...], *values: float) -> Figures:
    return dict(zip(metrics, values, strict=True))


PUBLISHED: dict[str, dict[str, Figures]] = {
    "matterport3d": {
        "He et al., Table 2": _row(PANO, 0.097, 0.248, 0.443, 0.063, 0.486, 0.739, 0.906, 0.971),
        "He et al., normalised (Table 3)": _row(DELTAS, 0.578, 0.785, 0.909),
        "He et al., with 3D60 (Table 5)": _row(DELTAS, 0.690, 0.865, 0.969),
    },
    "stanford2d3d": {
        "He et al., Table 2": _row(PANO, 0.098, 0.209, 0.394, 0.067, 0.464, 0.728, 0.903, 0.974),
        "He et al., normalised (Table 3)": _row(DELTAS, 0.600, 0.787, 0.910),
        "He et al., depth head only (Table 4)": _row(DELTAS, 0.531, 0.754, 0.893),
        "He et al., no plane head (Table 4)": _row(DELTAS, 0.574, 0.779, 0.904),
        "He et al., with 3D60 (Table 5)": _row(DELTAS, 0.689, 0.861, 0.953),
    },
    "middlebury": {
        "HSM-F, full-size test set (Table 1)": _row(MIDDLEBURY, 2.07, 10.3, 4.83, 10.2, 24.6, 39.2),
        "HSM-H, additional set (Table 2)": _row(("avgerr", "bad1", "bad2"), 4.01, 46.93, 26.88),
    },
    "argoverse": {
        "HSM-F, on HR-RS (Table 6)": _row(HR_RS, 2.96, 2.88, 2.71, 2.82, 15.7, 16.7, 14.9, 15.5),
        "HSM-H, on HR-RS (Table 6)": _row(HR_RS, 3.04, 2.83, 3.01, 2.86, 18.9, 18.9, 19.7, 18.2),
        "HSM-Q, on HR-RS (Table 6)": _row(HR_RS, 3.69, 3.68, 3.80, 3.63, 30.3, 32.7, 33.4, 31.2),
        "SGBM2-Q, on HR-RS (Table 6)": _row(HR_RS, 12.90, 3.87, 3.11, 6.60, 50.8, 27.3, 19.5, 32.8),
    },
}
