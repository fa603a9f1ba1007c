"""The parts of the comparison. Each yields its tables as Markdown."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from corpora import FICTION, NEWS, PDC, REPORTS, TALKS, Documents, TestSet
from scores import Rows, scored
from systems import Systems, Trained
from tabulate import tabulate

from termsteady import Corpus, ScoreOptions
from termsteady.languages import language
from termsteady.metrics.options import METRICS
from termsteady.neural.data.lines import joined
from termsteady.packing import PARAGRAPH_CHARACTERS, pack

_REPAIR_METRICS = "bleu", "d_bleu", "ltcr", "ref_ltcr"
_TRANSLATION_METRICS = "chrf", "bleu", "d_bleu", "blonde"
_ABLATIONS = {"No positions": "positions", "No trigger": "trigger", "No weights": "weights"}
_TRANSLATORS = "Transformer-Sent", "Transformer-256", "MEGA-Sent", "MEGA-256"


def lattice(systems: Systems, tests: Sequence[TestSet] = (NEWS, REPORTS, PDC)) -> Iterator[str]:
    """Does the lattice help?"""
    models = [systems.train(name, tests[0].languages) for name in ("pretrain", "no-lattice", "lattice")]
    yield _training_table(models)
    _, plain, full = models
    for test in tests:
        documents = test.read(systems.data)
        outputs = {
            "Draft": [line.draft for lines in documents for line in lines],
            "No lattice": systems.repair(test, plain, rewrite=True),
            "Lattice, rewriting": systems.repair(test, full, rewrite=True),
            "Lattice, choosing": systems.repair(test, full),
            "Built-in chooser": systems.repair(test),
        }
        differences = [("Lattice, rewriting", "No lattice")]
        differences += [(name, "Draft") for name in list(outputs)[2:]]
        yield _score_table(systems, test, documents, outputs, _REPAIR_METRICS, differences)


def translation(systems: Systems) -> Iterator[str]:
    """Transformer against MEGA, sentence against paragraph. All are scored on the same paragraphs."""
    models = {name: systems.train(name.lower(), TALKS.languages) for name in _TRANSLATORS}
    yield _training_table(list(models.values()))
    sentences, (source, target) = TALKS.read(systems.data), map(language, TALKS.languages)
    runs = [list(pack(lines, lambda line: len(line.source), PARAGRAPH_CHARACTERS)) for lines in sentences]
    paragraphs = [[joined(run, source, target) for run in document] for document in runs]
    outputs = {}
    for name, model in models.items():
        if name.endswith("256"):
            outputs[name] = systems.translate(TALKS, paragraphs, model)
        else:
            texts = iter(systems.translate(TALKS, sentences, model))
            outputs[name] = [" ".join(islice(texts, len(run))) for document in runs for run in document]
    differences = [(_TRANSLATORS[a], _TRANSLATORS[b]) for a, b in ((1, 0), (3, 2), (2, 0), (3, 1))]
    yield _score_table(systems, TALKS, paragraphs, outputs, _TRANSLATION_METRICS, differences)


def ablations(systems: Systems) -> Iterator[str]:
    """On one test set, as in the paper."""
    recipes = {"Lattice": "lattice"} | {name: f"lattice-no-{part}" for name, part in _ABLATIONS.items()}
    models = {name: systems.train(recipe, NEWS.languages) for name, recipe in recipes.items()}
    yield _training_table(list(models.values())[1:])
    outputs = {name: systems.repair(NEWS, model, rewrite=True) for name, model in models.items()}
    differences = [(name, "Lattice") for name in _ABLATIONS]
    yield _score_table(systems, NEWS, NEWS.read(systems.data), outputs, _REPAIR_METRICS, differences)


def fiction(systems: Systems) -> Iterator[str]:
    """The stories are in English, so they need models of their own, trained on the corpora in reverse."""
    return lattice(systems, [FICTION])


PARTS: dict[str, Callable[[Systems], Iterator[str]]] = {
    part.__name__: part for part in (lattice, fiction, translation, ablations)
}


def _training_table(models: Sequence[Trained]) -> str:
    rows = []
    for model in models:
        counts = model.parameters(), model.progress.updates, model.progress.tokens
        speed = model.tokens_per_second()
        rows.append(
            [
                f"{model.name}, {'-'.join(model.languages)}",
                *(f"{count:,}" for count in counts),
                f"{model.loss():.3f}",
                f"{round(speed, -2):,.0f}" if speed else "n/a",
            ]
        )
    headers = "Recipe", "Parameters", "Updates", "Target tokens", "Validation loss", "Tokens a second"
    return _table(rows, headers)


def _score_table(
    systems: Systems,
    test: TestSet,
    documents: Documents,
    outputs: Mapping[str, Sequence[str]],
    metrics: Sequence[str],
    differences: Sequence[tuple[str, str]],
) -> str:
    ids, sources, references, _ = zip(*(line for lines in documents for line in lines), strict=True)
    corpus = Corpus(outputs, [references], sources, ids, *test.languages)
    inputs = corpus, metrics, differences, ScoreOptions(aligner=systems.aligner)
    rows: Rows = systems.kept(f"scores/{test.name}", inputs, lambda: scored(*inputs))
    drafts = f", drafts by {test.system}" if test.system else ""
    title = f"`{test.name}`{drafts}: {len(documents)} documents, {len(ids):,} segments"
    headers = ["System", *(METRICS[metric].label for metric in metrics)]
    return f"{title}\n\n{_table([[name, *cells] for name, cells in rows.items()], headers)}"


def _table(rows: Sequence[Sequence[str]], headers: Sequence[str]) -> str:
    alignment = ["left", *["right"] * (len(headers) - 1)]
    return str(tabulate(rows, headers, "pipe", disable_numparse=True, colalign=alignment))
