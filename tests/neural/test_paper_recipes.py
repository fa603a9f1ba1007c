"""Every recipe of the papers has its documented size, and trains and decodes when it is shrunk."""

import re
from pathlib import Path

import pytest
import torch

from termsteady.languages import language
from termsteady.languages.text import Text
from termsteady.neural import repairer, translator
from termsteady.neural.cluster import Cluster
from termsteady.neural.data import toys
from termsteady.neural.data.links import real_forks
from termsteady.neural.jobs import Job
from termsteady.neural.recipe import read_recipe

ROOT = Path(__file__).parents[2]
RECIPES = [path for path in sorted(ROOT.glob("recipes/paper/*/*.toml")) if "common" not in path.stem]
LINES = list(toys.lines("names.valid"))[:60]

SMALL = {"source_language": "en", "target_language": "de", "vocabulary.size": 400}
SMALL |= {f"model.{key}": 16 for key in ("width", "feed_forward", "key_width", "value_width")}
SMALL |= {"model.encoder_layers": 2, "model.decoder_layers": 2, "model.heads": 2}
SMALL |= {"lattice.links": "diagonal", "lattice.frequent_words": 0, "search.length_margin": 2}
SMALL |= {"training.batch_tokens": 100, "training.warmup": 2, "training.max_updates": 3}

each_recipe = pytest.mark.parametrize("path", RECIPES, ids=[path.stem for path in RECIPES])


@pytest.fixture(scope="module")
def shrunk(tmp_path_factory):
    """Trains a recipe and those that it needs, over corpora laid out as the manual says."""
    folder = tmp_path_factory.mktemp("paper")
    for column, suffix in enumerate(("docs", "en", "de")):
        texts = [line[column] for line in LINES]
        for name in ("sentences", "documents", "dev"):
            (folder / f"{name}.{suffix}").write_text("\n".join(texts), "utf-8")
        for name in ("train", "valid1", "valid2"):
            book = '<BOOK id="1">', '<CHAPTER id="1">', *texts[: 60 if name == "train" else 6]
            (folder / f"{name}.{suffix}").write_text("\n".join([*book, "</CHAPTER>", "</BOOK>"]), "utf-8")

    def train(path):
        overrides, recipe = SMALL | {"files.folder": str(folder)}, read_recipe(path)
        for key in ("start_from", "drafts_from"):
            if needed := getattr(recipe, key):
                overrides[key] = str(train(Path(needed))[0].output)
        job = Job(path, folder / path.stem, Cluster(torch.device("cpu")), overrides, folder)
        return job, job.train()

    return train


def test_no_system_is_missing():
    assert len(RECIPES) == 15


@each_recipe
def test_a_dry_run_gives_the_documented_size(path, command):
    size = int(re.findall(r"([\d,]+) parameters", command("train", path, "--dry-run"))[-1].replace(",", ""))
    page = (ROOT / "docs" / "reproduction.md").read_text("utf-8")
    assert re.search(rf"`{path.parent.name}/{path.name}` \| {size / 1e6:.2f}M \|", page)


@each_recipe
def test_a_shrunken_recipe_trains_and_decodes(path, shrunk):
    job, stages = shrunk(path)
    recipe, sources, drafts = job.recipe(), *([line[side] for line in LINES[:6]] for side in (1, 3))
    assert {name: progress.updates for name, progress in stages.items()} == dict.fromkeys(recipe.plan, 3)
    if recipe.task == "translate":
        (texts,) = translator.load(job.output).translate([sources])
    else:
        draft = Text(drafts, language("de"))
        (forks,) = real_forks([(Text(sources, language("en")), draft)], recipe.lattice)
        assert forks
        texts = repairer.load(job.output).rewrite(draft, forks)
    assert len(texts) == 6
    assert all(texts) if recipe.search.keep_sentences else texts[0]
