"""A trained repair model as a chooser, and the lattices that it is trained on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Protocol

import regex

from termsteady.align.encoder import Encoder
from termsteady.consistency.chains import Candidate, Chain, Mention
from termsteady.consistency.evidence import Evidence
from termsteady.consistency.faults import silence_faults
from termsteady.consistency.lattice import Fork, forks
from termsteady.consistency.linked import Linked
from termsteady.consistency.linking import read_all
from termsteady.consistency.renderings import settle
from termsteady.consistency.selection import chains_to_check
from termsteady.consistency.verdicts import Variant, Verdict
from termsteady.document import Edit
from termsteady.languages.base import LETTER
from termsteady.languages.text import Span, Text

_TOKEN = regex.compile(rf"(?V1s){LETTER}+|.")


class RepairModel(Protocol):
    def choose(self, draft: Text, forks: Sequence[Fork]) -> list[list[float]]:
        """For each fork of a document, the probability of each of its paths."""

    def rewrite(self, draft: Text, forks: Sequence[Fork]) -> list[str]:
        """A new text for each segment of a document."""


def lattice(linked: Linked) -> list[Fork]:
    for chain in linked.chains:
        settle(chain)
    return forks(linked.chains, linked.source, linked.target)


def lattices(documents: Sequence[tuple[Text, Text]], encoder: Encoder) -> Iterator[list[Fork]]:
    """The forks of each pair of source and draft, just as `repair --model` finds them."""
    pairs = [Linked(source, draft, chains_to_check(source, everyday=True)) for source, draft in documents]
    read_all(pairs, encoder)
    for linked in pairs:
        silence_faults(linked)
        yield lattice(linked)


def choose_paths(linked: Linked, model: RepairModel) -> list[Verdict]:
    """The model's choice at each fork. It need not be the same at all of a term's forks."""
    found = lattice(linked)
    evidence = Evidence(linked)
    candidates = {chain: chain.candidates(linked.target) for chain in linked.chains}
    owners: dict[Span | None, tuple[Chain, Candidate, Mention]] = {}
    for chain in linked.chains:
        for candidate in candidates[chain] if len(candidates[chain]) > 1 else ():
            for mention in candidate.mentions:
                owners.setdefault(mention.target, (chain, candidate, mention))
    variants: dict[tuple[Chain, Candidate], list[Variant]] = defaultdict(list)
    for fork, probabilities in zip(found, model.choose(linked.target, found), strict=True):
        chain, own, mention = owners[fork.span]
        best = candidates[chain][probabilities.index(max(probabilities))]
        if best is not own and not chain.entry:
            variants[chain, best].append(Variant(mention, own, confidence=max(probabilities)))
    return [
        Verdict(chain, candidates[chain], choice, evidence.is_name(chain, choice), group)
        for (chain, choice), group in variants.items()
    ]


def rewrite(linked: Linked, model: RepairModel) -> Iterator[Edit]:
    """The model's free rewriting, as edits of as few words as will do, so that markup elsewhere survives."""
    draft = linked.target
    for segment, (old, new) in enumerate(
        zip(draft.segments, model.rewrite(draft, lattice(linked)), strict=True)
    ):
        ours, theirs = _TOKEN.findall(old), _TOKEN.findall(new)
        offsets = [0, *accumulate(map(len, ours))]
        changes: list[list[int]] = []
        for kind, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
            if kind == "equal":
                continue
            if a == b:  # an edit must replace something
                a, b, c, d = (a - 1, b, c - 1, d) if a else (a, b + 1, c, d + 1)
            # Changes with only a space between them stand or fall together.
            if changes and not "".join(ours[changes[-1][1] : a]).strip():
                changes[-1][1::2] = b, d
            else:
                changes.append([a, b, c, d])
        yield from (
            Edit(segment, offsets[a], offsets[b], "".join(theirs[c:d])) for a, b, c, d in changes if ours
        )
