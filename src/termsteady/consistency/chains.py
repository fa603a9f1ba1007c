"""Chains, renderings and weighted candidates, after Zhang et al. (2023)."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from termsteady.consistency.terms import Span, Term
from termsteady.languages.text import Text


@dataclass(slots=True, eq=False)
class Mention:
    """One occurrence of a term, and the target words that render it."""

    segment: int
    source: Span
    target: Span | None = None
    key: str = ""
    """The rendering's comparable form. Without one the mention has no slot and no vote."""


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """One of a term's distinct renderings."""

    key: str
    mentions: list[Mention]
    forms: list[str]
    """Its spellings in the document, commonest first."""
    weight: float
    """Its share of the chain's rendered mentions."""


@dataclass(slots=True, eq=False)
class Chain:
    term: Term
    mentions: list[Mention] = field(default_factory=list)

    def candidates(self, target: Text) -> list[Candidate]:
        """Commonest first, then by first appearance. Two or more make the term a trigger."""
        groups = defaultdict(list)
        for mention in self.mentions:
            if mention.key:
                groups[mention.key].append(mention)
        total = sum(map(len, groups.values()))
        candidates = []
        for key, mentions in groups.items():
            forms = Counter(target.surface(*mention.target) for mention in mentions if mention.target)
            candidates.append(
                Candidate(key, mentions, [form for form, _ in forms.most_common()], len(mentions) / total)
            )
        return sorted(candidates, key=lambda candidate: -candidate.weight)
