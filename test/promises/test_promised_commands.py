"""The first release's commands, options, output files and recipes."""

import json
import shlex
import subprocess
import sys

import cv2
import first_release as release
import numpy as np
import pytest
import yaml
from first_release import psdepth, read_pfm
from pytest import approx

TORCH = ("--backend", "torch")  # It needs no compiling.
RECIPES = sorted((release.RELEASED / "recipes").glob("*.yaml"))
STEREO_KINDS = ("middlebury", "eth3d", "hr-vs", "kitti2015", "kitti2012", "sceneflow", "argoverse", "stereo-folder")
PANO_KINDS = ("matterport3d", "stanford2d3d", "3d60", "structured3d", "pano-folder")


def options_for(node, wanted):
    """A node's parameters as options, with every choice."""
    words = []
    for name, row in release.documented(node, "Parameter").items():
        if wanted(name, row):
            option, default = name.replace("_", "-"), {'""': "x", "required": "1.4"}.get(row["Default"], row["Default"])
            if default in ("true", "false"):
                words += [f"--{option}", f"--no-{option}"]
            else:
                values = row["Values"].split(", ") if "," in row["Values"] else [default]
                words += [f"--{option} {value}" for value in values]
    return " ".join(words)


NODES = ("hsm_stereo_node", "pano_depth_node")
NOT_FOR_BAGS = ("checkpoint", "scan_frame", "image_transport", "stale_after", "use_color", "latency_budget")
STEREO, PANO = (options_for(node, lambda _, row: row["Also offline"]) for node in NODES)
BAG = " ".join(options_for(node, lambda name, _: name not in NOT_FOR_BAGS) for node in NODES)
COMMANDS = [
    f"stereo l.png r.png --calib l.yaml --calib r.yaml --output out --no-check-pictures --no-correct-drift {STEREO}",
    f"pano room.jpg --up 0 0.34 0.94 -o out --no-check-pictures {PANO}",
    "bag a.bag b.bag -o out --only stereo --only pano --left /l --right /r --left-info /li --right-info /ri "
    "--panorama /p --imu /i --stereo-truth /lidar --pano-truth /range --stereo-checkpoint a --pano-checkpoint b "
    "--stereo-scan-frame a --pano-scan-frame b --topics depth/image,planes --start 0.5 --end 9.5 --stride 2 "
    f"--compare level=medium --compare stereo-checkpoint=a --export --overwrite {BAG}",
    "play my_bag --rate 0.5 --loop --clock --wait --namespace robot",
    "convert kitti/sequences/01 -o out --calib calib.txt --rate 2.5",
    "demo -o out",
    "bench",
    "bench 640x480:96 3840x1920 --through python command node resize bag --levels coarse medium fine --repeats 3 "
    "--paper --device cpu",
    "check",
    "check 640x480:96 --device cpu --repeats 3",
    "soak",
    "soak --minutes 0.5",
    "export 1280x384:192 --level fine --scale 0.5 --min-disparity 0 -o models",
    "export pano --checkpoint a -o models",
    "render stereo --scenes 100 --style plain --style busy --style fitted --furniture here -o scenes",
    "render pano --scenes 100 --seed 1 -o scenes",
    "render demo --seed 9 -o demo",
    "annotate matterport3d data --split val+test --workers 2 -o labels",
    "train hsm --data data -o run --workers 6 --set without=[masking] --set seed=1 --furniture here",
    f"eval kitti2015 a eth3d b --split train --no-baseline --robustness --submission -o scores {STEREO}",
]


@pytest.mark.parametrize("command", COMMANDS, ids=[command.split()[0] for command in COMMANDS])
def test_every_option_is_understood(command, capsys):
    """The one unknown option stops the command before it runs, and must be the only complaint."""
    with pytest.raises(SystemExit):
        psdepth(*shlex.split(command), "--never-an-option")
    assert capsys.readouterr().err.strip().endswith("unrecognized arguments: --never-an-option")


@pytest.mark.parametrize("program", [["psdepth"], [sys.executable, "-m", "depth_tools"]], ids=["psdepth", "module"])
def test_a_refusal_is_one_line_and_a_failure(program, tmp_path):
    command = [*program, "stereo", "absent.png", "absent.png", "-o", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode != 0 and "absent.png" in done.stderr and len(done.stderr.splitlines()) == 1


def write_wall(folder, names=("left.png", "right.png")):
    for name, view in zip(names, release.wall(2), strict=True):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(folder / name), view[..., ::-1])
    (folder / "calib.txt").write_text(release.CALIBRATION)


def cloud_in(path):
    header, _, body = path.read_bytes().partition(b"end_header\n")
    lines = [line.split() for line in header.decode().splitlines()]
    fields = [(line[2], {"float": "<f4", "uchar": "u1"}[line[1]]) for line in lines if line[0] == "property"]
    return np.frombuffer(body, fields)


def calibration_files(kind, folder):
    left, right = ([500, 0, 160, shift, 0, 500, 96, 0, 0, 0, 1, 0] for shift in (0, -50))
    if kind == "KITTI":
        rows = (f"P{number}: {' '.join(map(str, p))}\n" for number, p in enumerate([left, right, left, right]))
        (folder / "calib.txt").write_text("".join(rows))
    if kind != "ROS":
        return ["--calib", folder / "calib.txt"]
    for name, p in (("left", left), ("right", right)):
        info = {"image_width": 320, "image_height": 192, "projection_matrix": {"rows": 3, "cols": 4, "data": p}}
        (folder / f"{name}.yaml").write_text(yaml.dump(info))
    return ["--calib", folder / "left.yaml", "--calib", folder / "right.yaml"]


@pytest.mark.parametrize("kind", ["Middlebury", "KITTI", "ROS"])
def test_stereo(tmp_path, kind):
    write_wall(tmp_path)
    out = tmp_path / "out"
    psdepth(
        "stereo", tmp_path / "left.png", tmp_path / "right.png", *calibration_files(kind, tmp_path), *TORCH, "-o", out
    )
    assert np.median(read_pfm(out / "disparity.pfm")) == approx(25, abs=0.3)
    assert np.nanmedian(read_pfm(out / "depth.pfm")) == approx(2, abs=0.03)
    assert np.median(cloud_in(out / "cloud.ply")["z"]) == approx(2, abs=0.03)
    assert cv2.imread(str(out / "preview.png")) is not None


def test_stereo_needs_no_calibration_and_replaces_its_own_results(tmp_path):
    write_wall(tmp_path)
    for greatest in (10, 64):
        psdepth(
            "stereo",
            tmp_path / "left.png",
            tmp_path / "right.png",
            "--max-disparity",
            greatest,
            "--no-check-pictures",
            *TORCH,
            "-o",
            tmp_path / "out",
        )
        assert read_pfm(tmp_path / "out/disparity.pfm").max() <= greatest
    assert np.median(read_pfm(tmp_path / "out/disparity.pfm")) == approx(25, abs=0.3)


def test_pano(tmp_path):
    psdepth("pano", release.RELEASED / "room.jpg", "--camera-height", 1.4, "-o", tmp_path)
    assert np.nanmedian(read_pfm(tmp_path / "range.pfm")[-1]) == approx(1.4, abs=0.04)
    floor = next(plane for plane in json.loads((tmp_path / "planes.json").read_text()) if plane["kind"] == "floor")
    assert floor["equation"] == approx([0, 0, 1, 1.4], abs=0.05) and floor.keys() >= {"id", "area", "outline"}
    assert np.quantile(cloud_in(tmp_path / "cloud.ply")["z"], 0.1) == approx(-1.4, abs=0.05)
    assert cv2.imread(str(tmp_path / "preview.png")) is not None


def test_convert_makes_a_bag_that_is_judged_and_overwritten(tmp_path):
    write_wall(tmp_path / "pairs", ("left/0.png", "right/0.png"))
    psdepth("convert", tmp_path / "pairs", "-o", tmp_path / "bag")
    inputs = {f"/stereo/{side}/{name}" for side in ("left", "right") for name in ("image_rect", "camera_info")}
    assert release.read_bag(tmp_path / "bag").keys() >= inputs
    command = ("bag", tmp_path / "bag", "--topics", "depth/image,planes", *TORCH, "-o", tmp_path / "out")
    psdepth(*command, "--level", "coarse")
    psdepth(*command, "--overwrite", "--compare", "level=medium")
    _, (depth,) = release.read_bag(tmp_path / "out/bag")["/stereo/depth/image"]
    assert np.nanmedian(release.floats(depth)) == approx(2, abs=0.03)


@pytest.fixture(scope="module")
def verdict(tmp_path_factory):
    """Of the first frame of the released demo bag, which is 1 m above the floor for stereo."""
    folder = tmp_path_factory.mktemp("verdict")
    mounting = ("--camera-height", 1.4, "--mounting-height", 1, "--stereo-scan-frame", "base_link")
    psdepth("bag", release.demo_bag(folder), *mounting, "--stride", 4, "--export", *TORCH, "-o", folder / "out")
    return folder / "out"


def test_bag(verdict):
    topics = release.read_bag(verdict / "bag")
    for sensor, node in zip(("stereo", "pano"), NODES, strict=True):
        for name, row in release.documented(node, "Output").items():
            if not name.startswith("coarse/"):
                type_name, messages = topics[f"/{sensor}/{name}"]
                assert (type_name, len(messages)) == (row["Type"].replace("/", "/msg/"), 1)
    assert "/tf_static" in topics
    assert np.nanmedian(release.floats(topics["/stereo/depth/image"][1][0])[-1]) == approx(2, abs=0.05)
    assert np.nanmedian(release.floats(topics["/pano/range/image"][1][0])[-1]) == approx(1.4, abs=0.04)
    assert json.loads((verdict / "metrics.json").read_text()) and (verdict / "report.html").stat().st_size


@pytest.mark.parametrize(("sensor", "figure", "limit"), [("stereo", "avgerr", 2), ("pano", "mre", 0.15)])
def test_eval_scores_what_bag_exports(verdict, tmp_path, sensor, figure, limit):
    psdepth("eval", f"{sensor}-folder", verdict / "export" / sensor, *TORCH, "-o", tmp_path)
    (scores,) = json.loads((tmp_path / "metrics.json").read_text())["sets"].values()
    assert 0 < scores["means"]["ours"][figure] < limit and (tmp_path / "report.html").stat().st_size


def test_annotate(verdict, tmp_path):
    psdepth("annotate", "pano-folder", verdict / "export/pano", "--workers", 1, "-o", tmp_path)
    (name,) = json.loads((tmp_path / "summary.json").read_text())
    with np.load(tmp_path / f"{name}.npz") as labels:
        assert set(labels) >= {"points", "normals", "normal_class", "planes", "equations", "normalised_range"}
        assert labels["camera_height"] == approx(1.4, abs=0.01) and labels["points"].shape == (256, 512, 3)
    assert (tmp_path / "normal_angles.png").is_file() and (tmp_path / "camera_heights.png").is_file()


def assert_wants_only_data(folder, *command):
    """Every other mistake is found before the data, or the furniture to render it with, is looked for."""
    absent = folder / "nothing-here"
    with pytest.raises(SystemExit) as stop:
        psdepth(*(str(word).format(absent=absent) for word in command), "-o", folder / "out")
    assert str(absent) in str(stop.value)


def assert_recipe_reads(folder, recipe, *changes):
    sets = (word for change in changes for word in ("--set", change.replace("{", "{{").replace("}", "}}")))
    assert_wants_only_data(folder, "train", recipe, *sets, "--data", "{absent}", "--furniture", "{absent}")


@pytest.mark.parametrize("kind", STEREO_KINDS + PANO_KINDS)
def test_every_kind_of_data_set_is_known(tmp_path, kind):
    assert_wants_only_data(tmp_path, "eval", kind, "{absent}")


@pytest.mark.parametrize("copy", RECIPES, ids=[path.stem for path in RECIPES])
def test_every_recipe_reads_by_name_and_as_a_copy(tmp_path, copy):
    assert_recipe_reads(tmp_path, copy.stem)
    assert_recipe_reads(tmp_path, copy)


@pytest.fixture
def new_accelerator():
    """Accelerate keeps one precision for the life of a process."""
    from accelerate.state import AcceleratorState

    AcceleratorState._reset_state(reset_partial_state=True)
    yield
    AcceleratorState._reset_state(reset_partial_state=True)


@pytest.mark.parametrize(
    "changes",
    [
        ("precision=auto", "without=[colour, y_disparity, masking, scale, crop, yaw, flip]"),
        ("precision='no'", "optimiser=adam", "decay=tenth", "data.0.style=busy", "start_from=random"),
        ("precision=fp16", "optimiser=sgd", "decay=polynomial", "data.0.style=fitted", "start_from=shipped"),
        ("precision=bf16", "validation=[{kind: stereo-folder, split: val}]", "settings.surfaces=false"),
    ],
    ids=lambda changes: changes[0],
)
def test_every_recipe_key_and_choice_is_accepted(tmp_path, new_accelerator, changes):
    def keys(table, **required):
        rows = release.documented("Recipes", table)
        return {name: yaml.safe_load(row["Default"]) for name, row in rows.items()} | required

    source = keys("Key of a set in `data` or `validation", kind="stereo-folder")
    phase = keys("Key of a phase", steps=1, batch=1)
    recipe = keys("Key", architecture="hsm-lite", data=[source], phases=[phase], learning_rate=0.001)
    (tmp_path / "mine.yaml").write_text(yaml.dump(recipe))
    assert_recipe_reads(tmp_path, tmp_path / "mine.yaml", *changes)


def test_export(tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime", reason="the export extra is not installed")
    psdepth("export", "320x192:64", "--level", "coarse", "-o", tmp_path)
    session = onnxruntime.InferenceSession(tmp_path / "stereo.onnx", providers=["CPUExecutionProvider"])
    disparity, confidence = session.run(
        ["disparity", "confidence"], dict(zip(("left", "right"), release.wall(2), strict=True))
    )
    assert disparity.shape == confidence.shape == (192, 320) and 50 / np.median(disparity) == approx(2, abs=0.08)
