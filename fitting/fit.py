"""Fits the chooser's three models and writes their coefficients into the package.

    python fitting/fit.py DATA

DATA holds train/ (human translations) and eval/ (with engines' translations). Of eval/, only the first,
third, fifth... document of each set is used, and no Japanese: the rest is for measuring.
"""

import argparse
from collections import defaultdict
from itertools import islice
from pathlib import Path

import labels
import numpy as np
import renderings
import training
from corpora import Document, documents, linked
from planting import Planted, Planter, glosses, steady_names

from termsteady.consistency import guesses
from termsteady.consistency.model import Model
from termsteady.settings import Options

# How many documents of each set; every one is used in both directions.
HUMAN = {
    "pdc-sample.zh-en": 200,
    "wmt-news-docs.zh-en": 200,
    "ted.zh-en": 25,
    "wmt-news-docs.de-en": 200,
    "ted-dev.de-en": 10,
}
LITERARY = ("novels.zh-en", "fiction.en-zh", "fiction.en-de")
ENGINES = ("fiction.*", "news.*", "reports.*", "talks.*", "wmt24.*", "wmt22.*")


def tuning_half(folder: Path) -> list[Document]:
    return [d for d in documents(folder) if d.number % 2 == 0 and "ja" not in d.languages]


def human_documents(data: Path) -> list[Document]:
    found = [d for name, count in HUMAN.items() for d in islice(documents(data / "train" / name), count)]
    found += [d for name in LITERARY for d in tuning_half(data / "eval" / name)]
    return found + [document.reversed() for document in found]


def engine_documents(data: Path) -> list[Document]:
    folders = [folder for pattern in ENGINES for folder in sorted((data / "eval").glob(pattern))]
    return [document for folder in folders for document in tuning_half(folder) if len(document.source) > 2]


def plant(human: list[Document]) -> list[tuple[Document, Planted]]:
    # Finding names takes a choice model. A plain vote stands in, so that no earlier fit leaks into this one.
    training.store("choice", {"features": ["count"], "layers": [[[[1.0]], [0.0]]]})
    names, pool, meanings = [], defaultdict(list), defaultdict(list)
    for document in human:
        pair = linked(document, document.reference)
        names.append(steady_names(pair))
        pool[document.languages[1]] += [places[0].replacement for _, places in names[-1]]
        for character, gloss in glosses(pair):
            meanings[character].append(gloss)
    planter = Planter(pool, dict(meanings), seed=0)
    return [
        (document, planter.plant(document, found))
        for document, found in zip(human, names, strict=True)
        for _ in range(6 if document.corpus in LITERARY else 2)  # fiction is scarce, and matters most
        if found
    ]


def table(rows: list[dict]) -> tuple[list[str], np.ndarray]:
    names = list(rows[0])
    return names, np.array([[row[name] for name in names] for row in rows], np.float32)


def fit_rendering(human: list[Document]) -> None:
    values, truth = map(np.concatenate, zip(*map(renderings.examples, human), strict=True))
    training.store(
        "rendering", training.network(guesses.FEATURES, values, truth, hidden=32, penalty=0.01, epochs=25)
    )


def fit_choice(engines: list[Document], planted: list[tuple[Document, Planted]]) -> None:
    pairs = [(d, text) for d in engines for text in d.systems.values()] + [
        (d, p.translation) for d, p in planted
    ]
    rows = [row for document, translation in pairs for row in labels.choice_examples(document, translation)]
    training.store("choice", training.ranker(*table(rows)))


def drift_examples(engines, planted) -> list[tuple[Document, str, labels.Example]]:
    found = [(d, "engines", example) for d in engines for example in labels.engine_examples(d)]
    return found + [(d, "planted", example) for d, p in planted for example in labels.planted_examples(d, p)]


def drift_model(examples: list, members: int) -> dict:
    names, values = table([example.features for *_, example in examples])
    truth = np.array([example.drift for *_, example in examples])
    return training.network(names, values, truth, hidden=16, penalty=0.1, epochs=25, members=members)


def validate(examples: list) -> None:
    """Prints how true the confidences are for whole language pairs that were left out of the fit."""
    confidence = np.zeros(len(examples))
    pairs = np.array(["-".join(document.languages) for document, *_ in examples])
    for pair in sorted(set(pairs)):
        model = Model.parse(
            drift_model([e for e, p in zip(examples, pairs, strict=True) if p != pair], members=1)
        )
        rows = np.flatnonzero(pairs == pair)
        confidence[rows] = 1 / (
            1 + np.exp(-np.array(model.score([examples[row][2].features for row in rows])))
        )
    truth = np.array([example.drift for *_, example in examples])
    kinds = np.array([kind for _, kind, _ in examples])
    print("| Translations | Confidence | Variants | Mean confidence | Drift by the labels |")
    print("|---|---|--:|--:|--:|")
    for kind in ("engines", "planted"):
        for low, high in (
            (0, 0.2),
            (0.2, 0.5),
            (0.5, Options.edit_above),
            (Options.edit_above, 0.9),
            (0.9, 1),
        ):
            rows = (kinds == kind) & (confidence > low) & (confidence <= high)
            means = f"{confidence[rows].mean():.2f} | {truth[rows].mean():.2f}"
            print(f"| {kind} | {low} to {high} | {rows.sum()} | {means} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    human, engines = human_documents(data), engine_documents(data)
    fit_rendering(human)
    planted = plant(human)
    fit_choice(engines, planted)
    examples = [row for row in drift_examples(engines, planted) if row[2].drift is not None]
    training.store("drift", drift_model(examples, members=5))
    validate(examples)


if __name__ == "__main__":
    main()
