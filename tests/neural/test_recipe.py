import re
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import BaseModel

from termsteady.neural import settings
from termsteady.neural.recipe import read_recipe

PAGE = (Path(__file__).parents[2] / "docs" / "training.md").read_text("utf-8")


def test_later_files_win_key_by_key_and_paths_start_at_their_own_file(recipe, tmp_path):
    recipe("[stages.first]", "rate = 0.5", "[stages.second]", "warmup = 9", name="base")
    (tmp_path / "below").mkdir()
    (tmp_path / "wide.toml").write_text("model.width = 32\ntraining.rate = 0.25")
    (path := tmp_path / "below" / "a.toml").write_text('extends = ["../base.toml", "../wide.toml"]')
    found = read_recipe(path, {"training.warmup": 7})
    assert (found.model.width, found.model.heads) == (32, 2)
    assert [(stage.rate, stage.warmup) for stage in found.plan.values()] == [(0.5, 7), (0.25, 9)]
    assert Path(found.files.folder).resolve() == tmp_path
    assert list(read_recipe(path, {"run": ["second"]}).plan) == ["second"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("model.widht = 8", "model.widht is not a recipe key. Did you mean width?"),
        ("training.warm_up = 8", "training.warm_up is not a recipe key. Did you mean warmup?"),
        ("stages.a.zzz = 8", "stages.a.zzz is not a recipe key. The keys there are unit, "),
        ("[modle]", "modle is not a recipe key. Did you mean model?"),
        ('model.width = "8"', "model.width is '8', but it should be a valid integer."),
        ("model.dropout = 1.5", "model.dropout is 1.5, but it should be less than 1."),
        ("model.heads = 3", "in [model], width 16 must be a multiple of heads"),
        ("model = 3", "model is 3, but it should be a valid dictionary"),
        ('training.unit = "page"', "training.unit is 'page', but it should be 'sentence', 'paragraph'"),
        ('source_language = "english"', "'english' is not a language code"),
        ('files.source = "{name}.txt"', "only {corpus}, {source} and {target}"),
        ("lattice.enabled = true", 'lattice.enabled needs task = "repair"'),
        ('run = ["other"]', "run names 'other', but the stages are only"),
        ('training.schedule = "linear"\ntraining.warmup = 4', "needs max_updates above warmup"),
        ("training.valid = []", "stages.only needs corpora"),
        ("width 8", "is not valid TOML"),
    ],
)
def test_a_fault_is_named_with_the_file_that_has_it(recipe, command, line, message):
    path = recipe(line)
    printed = command("train", path, "--dry-run", status=2)
    assert message in printed
    assert printed.startswith(f"termsteady: {path}")


def test_faults_of_inheritance_and_of_flags(recipe, command, tmp_path):
    (path := tmp_path / "heir.toml").write_text('extends = "recipe.toml"')
    assert "which is not a file" in command("train", path, "--dry-run", status=2)
    parent = recipe("seeed = 1")
    assert f"{parent}: seeed is not" in command("train", path, "--dry-run", status=2)
    parent.write_text('extends = "heir.toml"')
    assert "extends itself" in command("train", path, "--dry-run", status=2)
    assert "The command line: sed is" in command("train", recipe(), "--dry-run", "--set", "sed=1", status=2)
    assert "write KEY=VALUE" in command("train", recipe(), "--dry-run", "--set", "seed", status=2)
    assert "-o DIR" in command("train", recipe(), status=2)


def test_a_dry_run_needs_no_data_and_writes_nothing(recipe, command, tmp_path):
    stages = "stages.groups.group_only = true", "stages.whole = {}"
    path = recipe('model.architecture = "g-transformer"', *stages)
    printed = command("train", path, "-o", tmp_path / "out", "--dry-run", "--data", "nowhere")
    groups, whole = (int(size.replace(",", "")) for size in re.findall(r"([\d,]+) parameters", printed))
    assert whole - groups == 6 * (4 * (16 * 16 + 16) + 32 * 16 + 16)
    assert not (tmp_path / "out").exists()


def test_a_missing_extra_is_named(recipe):
    without_torch = "import sys; sys.modules['torch'] = None; import termsteady.__main__"
    call = [sys.executable, "-c", without_torch, "train", str(recipe()), "--dry-run"]
    done = subprocess.run(call, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "needs torch, which comes with the extra 'train'" in done.stderr


def test_the_documented_recipe_is_valid(command, tmp_path):
    (path := tmp_path / "lattice.toml").write_text(re.search(r"```toml(.*?)```", PAGE, re.S)[1])
    assert "finetune: g-transformer, 69,9" in command("train", path, "--dry-run")


def test_every_key_is_documented():
    tables = [one for one in vars(settings).values() if isinstance(one, type) and issubclass(one, BaseModel)]
    keys = {key for table in tables if table is not BaseModel for key in table.model_fields} - {"packing"}
    assert {key for key in keys if not re.search(rf"[`\[]{key}[`\].]", PAGE)} == set()
