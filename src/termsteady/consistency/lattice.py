"""The lattice of Zhang et al. (2023): a draft with parallel paths wherever a term's renderings differ."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from termsteady.consistency.chains import Chain
from termsteady.languages.text import Span, Text


class Path(NamedTuple):
    text: str
    weight: float


@dataclass(frozen=True, slots=True)
class Fork:
    """An inconsistent phrase of the draft, and what may stand in its place."""

    span: Span
    trigger: str
    paths: list[Path]


class Cut(NamedTuple):
    """A segment around its forks: `between` has the text before each, and then the rest."""

    between: list[str]
    forks: list[Fork]


class Edge(NamedTuple):
    token: int
    position: int
    weight: float


def forks(chains: Iterable[Chain], source: Text, target: Text) -> list[Fork]:
    """A fork for every rendering of every trigger, in text order. Of two that overlap, the leftmost stays."""
    found = []
    for chain in chains:
        if len(candidates := chain.candidates(target)) < 2:
            continue
        for mention in chain.mentions:
            if mention.key and mention.target:
                own = target.surface(*mention.target)
                paths = [Path(own if c.key == mention.key else c.forms[0], c.weight) for c in candidates]
                found.append(Fork(mention.target, source.surface(*mention.source), paths))
    return leftmost(found)


def leftmost(found: Iterable[Fork]) -> list[Fork]:
    """The forks in text order, less those that overlap an earlier one."""
    kept: list[Fork] = []
    for fork in sorted(found, key=lambda fork: (fork.span[0], -fork.span[1])):
        if not kept or kept[-1].span[1] <= fork.span[0]:
            kept.append(fork)
    return kept


def cut(target: Text, in_order: Iterable[Fork]) -> list[Cut]:
    """Each segment of the draft, cut at its forks."""
    cuts = [Cut([segment], []) for segment in target.segments]
    for fork in in_order:
        segment = target.segment_of[fork.span[0]]
        between, inside = cuts[segment]
        text, (start, end) = target.segments[segment], target.offsets(*fork.span)
        between[-1:] = text[len(text) - len(between[-1]) : start], text[end:]
        inside.append(fork)
    return cuts


def flatten(stretches: Iterable[Sequence[tuple[Sequence[int], float]]]) -> Iterator[Edge]:
    """The lattice as a model reads it. Each stretch is one or more parallel paths: tokens, and their weight.

    A token's position is its node's longest distance from the start.
    """
    position = 0
    for paths in stretches:
        for tokens, weight in paths:
            for offset, token in enumerate(tokens):
                yield Edge(token, position + offset, weight)
        position += max(len(tokens) for tokens, _ in paths)
