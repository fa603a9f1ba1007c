"""Unblinds the answers to a comparison page and counts them."""

import json
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from itertools import combinations
from math import comb
from pathlib import Path
from typing import NamedTuple

from termsteady.errors import TermsteadyError
from termsteady.files import read_text
from termsteady.metrics.counts import percent
from termsteady.metrics.judging import KEY_SUFFIX, Key, spare_key

Verdicts = dict[int, int]
"""By group: 1 if B was judged better than A, -1 if worse, 0 if equal."""

_FIRST_IS_BETTER = {"first": 1, "equal": 0, "second": -1}


@dataclass(frozen=True, slots=True)
class Votes:
    """Numbers of groups in which B is better than A, equal and worse."""

    judge: str
    better: int
    equal: int
    worse: int
    unanswered: int
    p_value: float
    """Of a two-sided sign test, which leaves out "equal"."""


@dataclass(frozen=True, slots=True)
class Agreement:
    judges: tuple[str, str]
    groups: int
    """That both answered."""
    percent: float | None
    kappa: float | None
    """Cohen's: 0 for what chance would give, 1 for full agreement."""


@dataclass(frozen=True, slots=True)
class Tally:
    a: str
    b: str
    judges: list[Votes]
    together: Votes
    """Each group once, by the balance of its judges: votes on the same text are not independent trials."""
    agreement: list[Agreement]
    identical: int
    """Groups that nobody saw because both translations agree."""


class _Answers(NamedTuple):
    path: Path
    comparison: str
    judge: str
    answers: list[str | None]


def tally(answers: Sequence[str | Path], key: str | Path | None = None) -> Tally:
    """Counts one answers file for each judge. The key is looked for unless it is given."""
    if not answers:
        raise TermsteadyError("There are no answers. Name the files that the judges saved.")
    files = [_read_answers(Path(path)) for path in answers]
    found = _read_key(Path(key)) if key else _find_key(files)
    verdicts: dict[str, Verdicts] = {}
    for file in files:
        if file.comparison != found.comparison or len(file.answers) != len(found.b_first):
            raise TermsteadyError(
                f"{file.path} does not answer the same page as {key or files[0].path}, or has lost answers. "
                "Tally each page's answers on their own, as they were saved."
            )
        if file.judge in verdicts:
            raise TermsteadyError(
                f"{file.path} is a second file from the judge {file.judge!r}. Give only the latest of each."
            )
        verdicts[file.judge] = {
            group: _FIRST_IS_BETTER[answer] * (1 if b_first else -1)
            for group, (answer, b_first) in enumerate(zip(file.answers, found.b_first, strict=True))
            if answer
        }
    balance: Counter[int] = Counter()
    for own in verdicts.values():
        balance.update(own)
    size = len(found.b_first)
    return Tally(
        found.a,
        found.b,
        [_votes(judge, own.values(), size) for judge, own in verdicts.items()],
        _votes("together", balance.values(), size),
        [_agreement(pair, verdicts[pair[0]], verdicts[pair[1]]) for pair in combinations(verdicts, 2)],
        found.identical,
    )


def sign_test(wins: int, losses: int) -> float:
    trials = wins + losses
    return min(1.0, 2 * sum(comb(trials, k) for k in range(min(wins, losses) + 1)) / (1 << trials))


def _votes(judge: str, verdicts: Collection[int], size: int) -> Votes:
    better, worse = sum(v > 0 for v in verdicts), sum(v < 0 for v in verdicts)
    equal = len(verdicts) - better - worse
    return Votes(judge, better, equal, worse, size - len(verdicts), sign_test(better, worse))


def _agreement(judges: tuple[str, str], one: Verdicts, other: Verdicts) -> Agreement:
    pairs = [(one[group], other[group]) for group in one if group in other]
    size, same = len(pairs), sum(x == y for x, y in pairs)
    ours, theirs = Counter(x for x, _ in pairs), Counter(y for _, y in pairs)
    by_chance = sum(ours[verdict] * theirs[verdict] for verdict in ours)  # out of size²
    kappa = (same * size - by_chance) / (size**2 - by_chance) if by_chance < size**2 else None
    return Agreement(judges, size, percent(same, size), kappa)


def _read_json(path: Path, what: str) -> object:
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise TermsteadyError(f"{path}, line {error.lineno}: this is not JSON. Name {what}.") from None


def _read_answers(path: Path) -> _Answers:
    what = "a file that the page's button Save answers wrote"
    match _read_json(path, what):
        case {"comparison": str(comparison), "judge": str(judge), "answers": list(answers)} if re.fullmatch(
            r"[0-9a-f]+", comparison
        ):
            for number, answer in enumerate(answers, 1):
                if answer not in (None, *_FIRST_IS_BETTER):
                    raise TermsteadyError(
                        f"{path}, answer {number}: {answer!r} is unknown. Write first, second or equal."
                    )
            return _Answers(path, comparison, judge.strip() or str(path), answers)
    raise TermsteadyError(f"{path} holds no answers. Name {what}.")


def _read_key(path: Path) -> Key:
    what = f"the {KEY_SUFFIX} file that was written beside the page"
    match _read_json(path, what):
        case dict(values) if values.keys() == {field.name for field in fields(Key)}:
            return Key(**values)
    raise TermsteadyError(f"{path} is not a comparison's key. Name {what}.")


def _find_key(files: list[_Answers]) -> Key:
    comparison = files[0].comparison
    folders = dict.fromkeys([*(file.path.parent for file in files), Path()])
    for path in (spare_key(comparison), *(p for folder in folders for p in folder.glob(f"*{KEY_SUFFIX}"))):
        try:
            if (key := _read_key(path)).comparison == comparison:
                return key
        except TermsteadyError:  # missing, or another program's file
            continue
    raise TermsteadyError(
        f"The key to {files[0].path} was not found. Give --key the {KEY_SUFFIX} file that was written "
        "beside the page."
    )
