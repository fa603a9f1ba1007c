"""The lattice of Zhang et al. (2023): a draft with parallel paths wherever a term's renderings differ."""

from collections.abc import Callable, Iterable, Iterator, Sequence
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


class Edge(NamedTuple):
    token: str
    position: int
    weight: float
    group: int
    """The number of its sentence, from 1."""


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
    kept: list[Fork] = []
    for fork in sorted(found, key=lambda fork: (fork.span[0], -fork.span[1])):
        if not kept or kept[-1].span[1] <= fork.span[0]:
            kept.append(fork)
    return kept


def flatten(
    target: Text, in_order: Sequence[Fork], tokenize: Callable[[str], list[str]] = str.split
) -> Iterator[Edge]:
    """The lattice as a model reads it. A token's position is its node's longest distance from the start."""
    at = {fork.span[0]: fork for fork in in_order}
    position = 0
    for segment in range(len(target.segments)):
        steps = [[(["<s>"], 1.0)]]  # each step is one or more parallel paths
        word = target.firsts[segment]
        while word < target.firsts[segment + 1]:
            if fork := at.get(word):
                steps.append(
                    [(tokenize(text), weight) for text, weight in (Path(fork.trigger, 1.0), *fork.paths)]
                )
            else:
                steps.append([(tokenize(target.lexemes[word].text), 1.0)])
            word = fork.span[1] if fork else word + 1
        for paths in (*steps, [(["</s>"], 1.0)]):
            for tokens, weight in paths:
                for offset, token in enumerate(tokens):
                    yield Edge(token, position + offset, weight, segment + 1)
            position += max(len(tokens) for tokens, _ in paths)
