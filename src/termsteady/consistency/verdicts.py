"""What a chooser, built in or a glossary, decides about a chain."""

from dataclasses import dataclass, field

from termsteady.consistency.chains import Candidate, Chain, Mention


@dataclass(slots=True)
class Variant:
    """A mention that does not have the chosen rendering."""

    mention: Mention
    candidate: Candidate
    allowed: str = ""
    """Why it is no drift, if a rule says so."""
    obstacle: str = ""
    """Why it cannot be edited even if it is."""
    features: dict[str, float] = field(default_factory=dict)
    confidence: float = 0.0


@dataclass(slots=True)
class Verdict:
    chain: Chain
    candidates: list[Candidate]
    choice: Candidate
    is_name: bool
    variants: list[Variant]
    from_glossary: bool = False

    @property
    def confidence(self) -> float:
        return max((variant.confidence for variant in self.variants), default=0.0)
