"""Trains each toy recipe, and beside it a model that lacks what the recipe's model adds.

    python benchmarks/neural_toys.py [RECIPE...]

The score is the share of test sentences that come out exactly right. Where only some sentences need the
addition (those with "it"; those with a wrong name), only they count.
"""

import argparse
import tempfile
import time
from pathlib import Path

from termsteady.consistency.lattice import Fork
from termsteady.languages import language
from termsteady.languages.text import Text
from termsteady.neural import cluster, repairer, translator
from termsteady.neural.data.corpus import Corpus
from termsteady.neural.data.lines import Line
from termsteady.neural.data.links import real_forks
from termsteady.neural.jobs import Job
from termsteady.neural.settings import Packing, Recipe

RECIPES = Path(__file__).parents[1] / "recipes" / "toy"
CONTROLS: dict[str, dict[str, object]] = {
    "transformer": {},
    "g-transformer": {"model.architecture": "transformer", "training.unit": "sentence"},
    "mega": {"model.architecture": "transformer"},
    "lattice": {"lattice.enabled": False},
}


def right(outputs: list[list[str]], documents: list[list[Line]]) -> float:
    found = [
        pair
        for texts, lines in zip(outputs, documents, strict=True)
        for pair in zip(texts, lines, strict=True)
    ]
    hard = [
        pair
        for pair in found
        if pair[1].source.startswith("it ") or pair[1].draft not in ("", pair[1].target)
    ]
    return sum(text == line.target for text, line in hard or found) / len(hard or found)


def chosen(model: repairer.Repairer, draft: Text, forks: list[Fork]) -> list[str]:
    texts = list(draft.segments)
    for fork, chances in zip(forks, model.choose(draft, forks), strict=True):
        segment, best = draft.segment_of[fork.span[0]], fork.paths[chances.index(max(chances))]
        texts[segment] = texts[segment].replace(draft.surface(*fork.span), best.text)
    return texts


def tested(recipe: Recipe, folder: Path) -> dict[str, float]:
    (stage,) = recipe.plan.values()
    documents = list(
        Corpus(recipe, stage.valid[0].replace("valid", "test"), Packing(unit="document")).documents()
    )
    sources = [[line.source for line in lines] for lines in documents]
    if recipe.task == "translate":
        return {"translating": right(translator.load(folder).translate(sources), documents)}
    model = repairer.load(folder)
    drafts = [Text([line.draft for line in lines], language("de")) for lines in documents]
    pairs = [(Text(source, language("en")), draft) for source, draft in zip(sources, drafts, strict=True)]
    lattices = list(zip(drafts, real_forks(pairs, recipe.lattice), strict=True))
    scores = {"rewriting": right([model.rewrite(*lattice) for lattice in lattices], documents)}
    if recipe.lattice.enabled:  # otherwise the paths on offer would give away what the model was denied
        scores["choosing"] = right([chosen(model, *lattice) for lattice in lattices], documents)
    return scores


def trained(name: str, overrides: dict[str, object], folder: Path) -> dict[str, float]:
    with cluster.join() as processes:
        job = Job(RECIPES / f"{name}.toml", folder, processes, overrides)
        job.train()
    return tested(job.recipe(), folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "recipes", nargs="*", metavar="RECIPE", help=f"of {', '.join(CONTROLS)} (default: all)"
    )
    print("| Recipe | Changed | Right | Seconds to train and test |\n|---|---|--:|--:|")
    for name in parser.parse_args().recipes or CONTROLS:
        for overrides in [{}, CONTROLS[name]] if CONTROLS[name] else [{}]:
            started = time.monotonic()
            with tempfile.TemporaryDirectory() as folder:
                scores = trained(name, overrides, Path(folder))
            changed = ", ".join(f"{key}={str(value).lower()}" for key, value in overrides.items())
            shares = ", ".join(f"{score:.1%} {use}" for use, score in scores.items())
            print(f"| {name} | {changed} | {shares} | {time.monotonic() - started:.0f} |", flush=True)


if __name__ == "__main__":
    main()
