"""A trained repair model as a chooser, and the lattices that it is trained on."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from termsteady.align.encoder import Encoder
from termsteady.consistency.chains import Chain
from termsteady.consistency.faults import silence_faults
from termsteady.consistency.guesses import Linked
from termsteady.consistency.lattice import Fork, forks
from termsteady.consistency.linking import read_links
from termsteady.consistency.renderings import settle
from termsteady.consistency.terms import find_terms
from termsteady.languages.text import Text


class RepairModel(Protocol):
    def choose(self, draft: Text, forks: Sequence[Fork]) -> list[list[float]]:
        """For each fork of a document, the probability of each of its paths."""

    def rewrite(self, draft: Text, forks: Sequence[Fork]) -> list[str]:
        """A new text for each segment of a document."""


def all_chains(source: Text) -> list[Chain]:
    """A trained model decides for itself which terms should be steady, so it is shown them all."""
    return [Chain.of(term, source) for term in find_terms(source)]


def lattice(linked: Linked) -> list[Fork]:
    for chain in linked.chains:
        settle(chain)
    return forks(linked.chains, linked.source, linked.target)


def lattices(documents: Sequence[tuple[Text, Text]], encoder: Encoder) -> Iterator[list[Fork]]:
    """The forks of each pair of source and draft, just as `repair --model` finds them."""
    for linked in read_links(
        [Linked(source, draft, all_chains(source)) for source, draft in documents], encoder
    ):
        silence_faults(linked)
        yield lattice(linked)
