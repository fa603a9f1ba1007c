"""The built-in chooser: which rendering a term should have, and how surely each other one is drift."""

import math
from collections.abc import Iterator

from termsteady.consistency.chains import Candidate, Chain
from termsteady.consistency.evidence import Evidence
from termsteady.consistency.guesses import Linked
from termsteady.consistency.model import fitted
from termsteady.consistency.renderings import Choice, mend, settle
from termsteady.consistency.variation import variation
from termsteady.consistency.verdicts import Variant, Verdict

_RIVALS = 5  # the commonest candidates that may be chosen


def choose(linked: Linked) -> list[Verdict]:
    """A verdict on every chain that has a rendering, with a confidence for each of its variants."""
    verdicts = list(weigh(linked))
    variants = [variant for verdict in verdicts for variant in verdict.variants if not variant.allowed]
    scores = fitted("drift").score([variant.features for variant in variants])
    for variant, log_odds in zip(variants, scores, strict=True):
        variant.confidence = 0.5 + math.tanh(log_odds / 2) / 2
    return verdicts


def weigh(linked: Linked) -> Iterator[Verdict]:
    """Verdicts with the features of their variants, but no confidences yet."""
    source, target = linked.source, linked.target
    for chain in linked.chains:
        settle(chain)
    evidence = Evidence(linked)
    for chain in linked.chains:
        if chain.entry or not (candidates := chain.candidates(target)):
            continue
        choice = _best(evidence, chain, candidates)
        mend(
            chain,
            Choice.of(target, choice.span, choice.key, target.find(choice.key)),
            evidence.is_name(chain, choice),
            linked,
        )
        if not (candidates := chain.candidates(target)):
            continue
        choice = _best(evidence, chain, candidates)
        variants = []
        for candidate in candidates:
            for mention in candidate.mentions if candidate is not choice else ():
                variant = Variant(mention, candidate, variation(source, target, mention, candidate, choice))
                if not variant.allowed:
                    variant.features = evidence.for_drift(chain, mention, candidate, choice, len(candidates))
                variants.append(variant)
        yield Verdict(chain, candidates, choice, evidence.is_name(chain, choice), variants)


def rivals(evidence: Evidence, chain: Chain, candidates: list[Candidate]) -> list[Candidate]:
    """The candidates that may be chosen. A name left in the source's script loses to a translated one."""
    candidates = candidates[:_RIVALS]
    described = [(candidate, evidence.candidate(chain, candidate)) for candidate in candidates]
    translated = [
        candidate
        for candidate, features in described
        # One stray word among many copies of "Python" is a wrong link or a wrong sense, not a translation.
        if not features["foreign"]
        and (candidate is candidates[0] or (features["sounds_like_term"] > 0.5 and candidate.weight > 0.04))
    ]
    return (
        [candidate for candidate, features in described if not features["foreign"]]
        if translated
        else candidates
    )


def _best(evidence: Evidence, chain: Chain, candidates: list[Candidate]) -> Candidate:
    if len(candidates) > 1 and len(candidates := rivals(evidence, chain, candidates)) > 1:
        scores = fitted("choice").score(
            [evidence.for_choice(chain, rival, candidates) for rival in candidates]
        )
        return candidates[scores.index(max(scores))]
    return candidates[0]
