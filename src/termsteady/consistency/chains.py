"""Chains, renderings and weighted candidates, after Zhang et al. (2023)."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from termsteady.consistency.terms import Term
from termsteady.glossary.entry import Entry
from termsteady.languages.text import Span, Text


class Guess(NamedTuple):
    """Target words that may be a mention's rendering, judged on its segment alone."""

    span: Span
    key: str
    probability: float


@dataclass(slots=True, eq=False)
class Mention:
    """One occurrence of a term, and the target words that render it."""

    segment: int
    source: Span
    target: Span | None = None
    key: str = ""
    """The rendering's comparable form. Without one the mention has no slot and no vote."""
    probability: float = 0.0
    """That `target` is the whole rendering, by the links of this segment."""
    guesses: list[Guess] = field(default_factory=list)
    silent: bool = False
    """It stands in a passage that the engine omitted, refused, copied or looped on."""
    surplus: bool = False
    """A further rendering in a segment whose mentions all have theirs."""

    def take(self, guess: Guess | None) -> None:
        self.target, self.key, self.probability = guess or (None, "", 0.0)


@dataclass(eq=False)
class Candidate:
    """One of a term's distinct renderings."""

    key: str
    mentions: list[Mention]
    weight: float
    """Its share of the chain's rendered mentions."""
    target: Text

    @functools.cached_property
    def forms(self) -> list[str]:
        """Its spellings in the document, commonest first."""
        counts = Counter(self.target.surface(*span) for span in self._whole_spans())
        return [form for form, _ in counts.most_common()] or [self.key]

    @functools.cached_property
    def span(self) -> Span:
        """A place where it stands."""
        return next(self._whole_spans(), None) or next(m.target for m in self.mentions if m.target)

    def _whole_spans(self) -> Iterator[Span]:
        """Those that are not glued to a neighbour."""
        spans = (mention.target for mention in self.mentions if mention.target)
        return (span for span in spans if self.target.key(*span) == self.key)


@dataclass(eq=False)
class Chain:
    term: Term
    source: Text
    entry: Entry | None = None
    """The glossary's decision, if the term has one."""

    @functools.cached_property
    def mentions(self) -> list[Mention]:
        """Made on first use: most terms of a book are never followed."""
        segment_of = self.source.segment_of
        return [Mention(segment_of[span[0]], span) for span in self.term.spans]

    def candidates(self, target: Text) -> list[Candidate]:
        """Commonest first, then by first appearance. Two or more make the term a trigger."""
        groups = defaultdict(list)
        for mention in self.mentions:
            if mention.key:
                groups[mention.key].append(mention)
        total = sum(map(len, groups.values()))
        candidates = [
            Candidate(key, mentions, len(mentions) / total, target) for key, mentions in groups.items()
        ]
        return sorted(candidates, key=lambda candidate: -candidate.weight)
