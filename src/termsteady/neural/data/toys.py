"""Made-up English-German corpora, each with a task that needs what one model adds."""

import random
from collections.abc import Callable, Iterator

from termsteady.errors import TermsteadyError
from termsteady.neural.data.lines import Line

VERSION = 1  # part of the name of prepared data: raise it when a task changes

_NOUNS = {
    **{"dog": "Hund", "moon": "Mond", "table": "Tisch", "tree": "Baum"},
    **{"cat": "Katze", "sun": "Sonne", "door": "Tür", "town": "Stadt"},
    **{"horse": "Pferd", "book": "Buch", "house": "Haus", "ship": "Schiff"},
}
_PRONOUNS = dict(zip(_NOUNS, ["er"] * 4 + ["sie"] * 4 + ["es"] * 4, strict=True))
_VERBS = {"waits": "wartet", "sleeps": "schläft", "falls": "fällt", "shines": "glänzt", "stays": "bleibt"}
_WORDS = _NOUNS | _VERBS
_NAMES = ("Anka", "Boris", "Cleo", "Dario", "Edda", "Falk", "Gerda", "Hanno", "Ilse", "Jonas", "Kira", "Lutz")
_DOCUMENTS = {"train": 6000, "valid": 100, "test": 150}

_Document = list[tuple[str, ...]]  # source, target and perhaps a draft


def _word_list(rng: random.Random, shortest: int, longest: int, order: int) -> _Document:
    words = rng.choices(list(_WORDS), k=rng.randint(shortest, longest))
    return [(" ".join(words), " ".join(_WORDS[word] for word in words[::order]))]


def _reverse(rng: random.Random, part: str) -> _Document:
    """The words are translated in reverse order, which takes attention."""
    return _word_list(rng, 3, 7, -1)


def _longer(rng: random.Random, part: str) -> _Document:
    """The test is longer than anything in training, where absolute positions are of no use."""
    return _word_list(rng, *((12, 16) if part == "test" else (3, 8)), 1)


def _pronouns(rng: random.Random, part: str) -> _Document:
    """Only the first sentence tells whether "it" is er, sie or es."""
    noun, verbs = rng.choice(list(_NOUNS)), rng.choices(list(_VERBS), k=rng.randint(2, 3))
    subjects = [(noun, _NOUNS[noun]), *[("it", _PRONOUNS[noun])] * (len(verbs) - 1)]
    return [(f"{en} {verb}", f"{de} {_VERBS[verb]}") for (en, de), verb in zip(subjects, verbs, strict=True)]


def _names(rng: random.Random, part: str) -> _Document:
    """Two people are named three times each, and once each the draft has a wrong name.

    The draft alone does not tell which wrong name stands for whom. The source names are unrelated to both.
    """
    people, names = rng.sample(_NAMES, 2), rng.sample(_NAMES, 4)
    mentions = [(person, drafted) for person in (0, 1) for drafted in (person, person, person + 2)]
    rng.shuffle(mentions)
    verbs = rng.choices(list(_VERBS), k=len(mentions))
    return [
        (f"{people[person]} {verb}", f"{names[person]} {_VERBS[verb]}", f"{names[drafted]} {_VERBS[verb]}")
        for (person, drafted), verb in zip(mentions, verbs, strict=True)
    ]


_TASKS: dict[str, Callable[[random.Random, str], _Document]] = {
    "reverse": _reverse,
    "longer": _longer,
    "pronouns": _pronouns,
    "names": _names,
}


def lines(corpus: str) -> Iterator[Line]:
    """`corpus` is a task and a part, such as "names.train"."""
    task, _, part = corpus.partition(".")
    if task not in _TASKS or part not in _DOCUMENTS:
        raise TermsteadyError(
            f"There is no toy corpus {corpus!r}. Name one as TASK.PART, with a task from "
            f"{', '.join(_TASKS)} and a part from {', '.join(_DOCUMENTS)}."
        )
    rng = random.Random(corpus)
    for document in range(_DOCUMENTS[part]):
        yield from (Line(str(document), *texts) for texts in _TASKS[task](rng, part))
