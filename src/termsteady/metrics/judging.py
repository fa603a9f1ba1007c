"""The blind comparison of Zhang et al. (2023): which groups of segments people see, and in which order."""

import hashlib
import json
import random
import secrets
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from termsteady.cache import cache_folder
from termsteady.errors import TermsteadyError
from termsteady.metrics.corpus import Corpus

GROUP_SIZE = 4
KEY_SUFFIX = ".key.json"


class Group(NamedTuple):
    """All that a judge may see."""

    source: list[str]
    first: list[str]
    second: list[str]


@dataclass(frozen=True, slots=True)
class Key:
    """All that a judge may not see. It stays with whoever made the page."""

    comparison: str
    """Ties a page, its answers and its key together."""
    a: str
    b: str
    seed: int
    b_first: list[bool]
    """For each group."""
    lines: list[list[int]]
    """Each group's line numbers in the input."""
    identical: int
    """The number of groups that were not offered because both translations agree."""

    def encoded(self) -> bytes:
        return json.dumps(asdict(self)).encode()


def spare_key(comparison: str) -> Path:
    """A second copy, so that answers can be tallied from any folder on the computer that made the page."""
    return cache_folder() / "comparisons" / f"{comparison}{KEY_SUFFIX}"


def sample(corpus: Corpus, size: int, seed: int | None, keep_identical: bool) -> tuple[list[Group], Key]:
    if corpus.source is None or len(corpus.translations) != 2:
        raise TermsteadyError(
            f"A comparison needs the source and two translations, not {len(corpus.translations)}. "
            "Give files that hold one system each."
        )
    if size < 1:
        raise TermsteadyError(f"--groups {size} leaves nothing to judge. Give 1 or more.")
    source, ((a_name, a), (b_name, b)) = corpus.source, corpus.translations.items()
    candidates = []
    for _, span in corpus.documents:
        filled = [segment for segment in span if source[segment].strip()]
        for start in range(0, len(filled), GROUP_SIZE):
            end = min(start + GROUP_SIZE, len(filled))  # the last group reaches back to be full
            candidates.append(filled[max(0, end - GROUP_SIZE) : end])
    offered = [
        rows for rows in candidates if keep_identical or any(a[n].split() != b[n].split() for n in rows)
    ]
    if not offered:
        raise TermsteadyError(f"{a_name} and {b_name} are the same, so there is nothing to judge.")

    # With a fixed default, anyone who has this program could work the order out.
    seed = secrets.randbits(52) if seed is None else seed
    chance = random.Random(seed)
    chosen = chance.sample(offered, min(size, len(offered)))
    # Each comes first equally often, so that a liking for one side of the page favours neither.
    odd_one = chance.randrange(2)
    b_first = [(index + odd_one) % 2 == 1 for index in range(len(chosen))]
    chance.shuffle(b_first)
    groups = [
        Group(*([text[n] for n in rows] for text in ((source, b, a) if swapped else (source, a, b))))
        for rows, swapped in zip(chosen, b_first, strict=True)
    ]
    comparison = hashlib.sha256(json.dumps([seed, a_name, b_name, groups]).encode()).hexdigest()[:16]
    lines = [[segment + 1 for segment in rows] for rows in chosen]
    return groups, Key(comparison, a_name, b_name, seed, b_first, lines, len(candidates) - len(offered))
