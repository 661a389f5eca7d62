import pytest
import yaml
from pytest import approx

from depth_core.errors import InputError
from depth_core.inference.checkpoints import read_checkpoint
from psdepth_training.recipes.reading import SHIPPED_RECIPES, read_recipe, stored_recipe
from psdepth_training.tasks.registry import architectures

NAMES = sorted(path.stem for path in SHIPPED_RECIPES.glob("*.yaml"))


@pytest.mark.parametrize("name", NAMES)
def test_a_shipped_recipe_reads_without_warnings_and_survives_storage(name, capsys):
    recipe = read_recipe(name)
    assert not capsys.readouterr().err
    assert name.startswith(recipe.architecture)
    assert recipe.rate_at(recipe.steps - 1) < recipe.learning_rate / 9
    assert stored_recipe(recipe.as_stored()) == recipe


@pytest.mark.parametrize("name", NAMES)
def test_no_recipe_trains_on_a_split_that_is_scored(name):
    recipe = read_recipe(name)
    for trained in (source for run in (*recipe.earlier_runs, recipe) for source in run.data):
        splits = set(trained.split.split("+"))
        assert not splits & {"val", "test"}
        assert "all" not in splits or trained.kind in ("rendered", "middlebury", "hr-vs")
        for scored in (scored for scored in recipe.validation if scored.path == trained.path):
            if trained.kind == "rendered":
                assert trained.seed != scored.seed
            else:
                assert "all" not in (trained.split, scored.split) and not splits & set(scored.split.split("+"))


def test_the_papers_schedules_and_ablations():
    hsm = read_recipe("hsm", ["settings.volume_pooling=false", "without=[masking]", "phases.0.batch=8"])
    assert (hsm.settings, hsm.without, hsm.phases[0].batch) == ({"volume_pooling": False}, ("masking",), 8)
    assert [hsm.rate_at(step) for step in (0, 9 * 7083 - 1, 9 * 7083)] == approx([1e-3, 1e-3, 1e-4])
    assert read_recipe("pano-resnet50").rate_at(45000) == approx(0.01 * 0.5**0.9)


@pytest.mark.parametrize("name", ["hsm-lite", "pano-lite"])
def test_shipped_weights_come_from_the_shipped_recipes(name):
    _, description = read_checkpoint(architectures()[read_recipe(name).architecture].sensor.shipped_weights)
    assert stored_recipe(description.recipe) == read_recipe(name)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("hsm-lite", "earlier_runs.1.caution=0.4", r"earlier_runs.1.overshoot_penalty"),
        ("hsm-lite", "caution=0.4", r"caution\) is for pano-lite, and has no effect on hsm-lite"),
        ("hsm", "smooth_l1_beta=1", "is for hsm-lite"),
        ("pano-lite", "phases.0.lens_flaws=true", "phases.0.lens_flaws is for hsm-lite"),
        ("pano-resnet50", "phases.0.search=64", "phases.0.search is for hsm,"),
        ("pano-lite", "phases.0.crop=[64, 64]", "phases.0.crop is for hsm-lite and hsm"),
        ("hsm-lite", "data.1.scale=[1, 2]", "data.1.scale is for hsm,"),
        ("pano-lite", "start_from=random", "frozen"),
        ("hsm", "phases.0.crop=[96, 320]", "multiple of 64"),
        ("hsm", "phases.0.stepz=1", "phases.0.stepz"),
        ("hsm", "phases=3", "list of mappings"),
        ("hsm", "seed.0=1", "seed"),
        ("hsm", "architecture=vgg", "use one of hsm-lite, hsm"),
    ],
)
def test_a_key_that_cannot_apply_is_refused(name, change, message):
    with pytest.raises(InputError, match=message):
        read_recipe(name, [change])


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("hsm", "without=[yaw]", "yaw has no effect"),
        ("hsm", "start_from=published", "starts at random"),
        ("hsm", "grow=true", "grow has no effect"),
        ("hsm", "data.0.scenes=5", "data.0.scenes has no effect"),
        ("hsm", "validation.0.weight=2", "validation.0.weight has no effect"),
        ("hsm", "validation.0.scale=[1, 2]", "validation.0.scale has no effect"),
        ("hsm-lite", "data.0.split=train", "data.0.split has no effect"),
        ("hsm-lite", "phases.0.search=768", "phases.0.search is for hsm,"),
    ],
)
def test_a_harmless_key_without_effect_is_warned_of_and_left_out(name, change, message, capsys):
    assert read_recipe(name, [change]) == read_recipe(name)
    assert message in capsys.readouterr().err


def test_earlier_names_work_in_files_and_changes(tmp_path):
    values = yaml.safe_load((SHIPPED_RECIPES / "hsm-lite-finetune.yaml").read_text()) | {"slack": 0.5}
    values["phases"][0]["intruders"] = True
    path = tmp_path / "earlier.yaml"
    path.write_text(yaml.dump(values))
    recipe = read_recipe(str(path))
    assert recipe.options.smooth_l1_beta == 0.5 and recipe.phases[0].near_occluders
    assert read_recipe(str(path), ["smooth_l1_beta=2"]).options.smooth_l1_beta == 2
    assert read_recipe("pano-lite", ["caution=2"]).options.overshoot_penalty == 2
    assert read_recipe("hsm-lite", ["phases=[{steps: 1, batch: 1, intruders: true}]"]).phases[0].near_occluders
    path.write_text(yaml.dump(values | {"smooth_l1_beta": 1}))
    with pytest.raises(InputError, match="earlier name"):
        read_recipe(str(path))


def test_a_stored_recipe_may_hold_other_architectures_keys(capsys):
    recipe = read_recipe("hsm-lite-first")
    stored = recipe.as_stored() | {"caution": 0.4, "start_from": "published", "without": ["yaw"]}
    stored["phases"][0]["search"] = 64
    assert recipe.continues(stored_recipe(stored), 100)
    assert not capsys.readouterr().err


@pytest.mark.parametrize("change", ["smooth_l1_beta=0.1", "phases.0.lens_flaws=false"])
def test_a_changed_option_is_another_run(change):
    assert not read_recipe("hsm-lite", [change]).continues(read_recipe("hsm-lite"), 1)
