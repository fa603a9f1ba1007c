"""BlonDe (Jiang et al. 2022), with the features and weights of its released code.

Within a component, the features that have any weight all have the same, so plain counts give its ratios.
"""

import statistics
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any

from termsteady.errors import TermsteadyError
from termsteady.metrics.corpus import Corpus
from termsteady.metrics.counts import Counts, Figures, Measured, signature, summed
from termsteady.metrics.options import ScoreOptions
from termsteady.metrics.tagger import load_tagger
from termsteady.report.progress import tracked

Features = list[Counter[Hashable]]  # one for each category, then for each order of n-grams

_CATEGORIES = ("tense", "pronoun", "entity", "marker")
_ORDERS = (1, 2, 3, 4)
_FLOOR = 1e-5
_TENSES = frozenset(("VBD", "VBN", "VBP", "VBZ", "VBG", "VB", "MD"))
# Neuter and epicene pronouns, and names of anything but people, have weight 0.
_PRONOUNS = {
    form: gender
    for gender, words in {"masculine": "he his him himself", "feminine": "she her hers herself"}.items()
    for word in words.split()
    for form in (word, word.capitalize())
}
# The released list also has "else,", which no token equals.
_MARKERS = {
    tuple(marker.split()): group
    for group, markers in {
        "comparison": "but, while, however, although, though, still, yet, whereas, on the other hand, "
        "in contrast, by contrast, by comparison, conversely",
        "cause": "if, because, so, since, thus, hence, as a result, therefore, thereby, accordingly, "
        "consequently, in consequence, for this reason",
        "conjunction": "also, in addition, moreover, additionally, besides, plus",
        "asynchronous": "when, after, then, before, until, later, once, afterward, next",
        "synchronous": "meantime, meanwhile, simultaneously",
    }.items()
    for marker in markers.split(",")
}


def measure(corpus: Corpus, names: Sequence[str], options: ScoreOptions) -> Iterator[tuple[str, Measured]]:
    if (code := corpus.target_rules.code) != "en":
        raise TermsteadyError(
            f"BlonDe is defined only for English, and the target language is {code}. "
            "Leave it out of --metrics, or give --to en if the text is English."
        )
    tagger = load_tagger(options.spacy_model)
    translations = list(corpus.translations.values())
    rows = [list(dict.fromkeys(lines)) for lines in zip(*corpus.references, *translations, strict=True)]
    tagger.max_length = max(len(line) for row in rows for line in row) + 1
    tagged = tagger.pipe((line for row in rows for line in row), batch_size=64)
    counts: list[list[Counts]] = [[] for _ in translations]
    for segment, row in enumerate(tracked(rows, len(rows), "Tagging")):
        features = {line: _features(next(tagged)) for line in row}
        references = (features[lines[segment]] for lines in corpus.references)
        wanted = [reduce(or_, component) for component in zip(*references, strict=True)]
        for lines, own in zip(translations, counts, strict=True):
            pairs = zip(features[lines[segment]], wanted, strict=True)
            own.append([part.total() for ours, theirs in pairs for part in (ours & theirs, ours, theirs)])
    documents = [[summed(own[span.start : span.stop]) for _, span in corpus.documents] for own in counts]
    model = "{lang}_{name}-{version}".format_map(tagger.meta)
    yield "blonde", Measured(signature(nrefs=len(corpus.references), model=model), documents, blonde)


def _features(doc: Any) -> Features:
    words = [token.text for token in doc]
    lowered = [word.lower() for word in words]
    return [
        Counter(token.tag_ for token in doc if token.tag_ in _TENSES),
        Counter(_PRONOUNS[word] for word in words if word in _PRONOUNS),
        Counter(entity.text.removesuffix("’s") for entity in doc.ents if entity.label_ == "PERSON"),
        Counter(_MARKERS[gram] for n in _ORDERS for gram in _grams(lowered, n) if gram in _MARKERS),
        *(Counter(_grams(words, n)) for n in _ORDERS),
    ]


def _grams(words: list[str], n: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(n)), strict=False)


def blonde(counts: Counts) -> Figures:
    """`counts` has matches, features of the output and features of the references, for each component."""
    precisions, recalls = _ratios(counts[::3], counts[1::3]), _ratios(counts[::3], counts[2::3])
    precision, recall, categories = _mean(precisions), _mean(recalls), len(_CATEGORIES)
    figures = {
        "score": _f1(precision, recall),
        "precision": precision,
        "recall": recall,
        "d_blonde": _f1(_mean(precisions[:categories]), _mean(recalls[:categories])),
        **{name: _f1(p, r) for name, p, r in zip(_CATEGORIES, precisions, recalls, strict=False)},
    }
    return {name: None if share is None else 100 * share for name, share in figures.items()}


def _ratios(matches: Counts, totals: Counts) -> list[float | None]:
    ratios, credit = [], 1.0
    for component, (matched, total) in enumerate(zip(matches, totals, strict=True)):
        if total and not matched and component >= len(_CATEGORIES):
            # Smoothed as in BLEU. The released code divides by the weighted total, and gets four times this.
            matched = credit = credit / 2
        ratios.append(matched / total if total else None)
    return ratios


def _mean(ratios: Sequence[float | None]) -> float | None:
    defined = [max(ratio, _FLOOR) for ratio in ratios if ratio is not None]
    return statistics.geometric_mean(defined) if defined else None


def _f1(precision: float | None, recall: float | None) -> float | None:
    if precision is None and recall is None:
        return None
    return 2 * precision * recall / (precision + recall) if precision and recall else 0.0
