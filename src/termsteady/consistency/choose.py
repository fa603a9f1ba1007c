"""The built-in chooser: which rendering a term should have, and how surely each other one is drift."""

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

from termsteady.consistency.chains import Candidate, Chain
from termsteady.consistency.evidence import Evidence, tally
from termsteady.consistency.linked import Linked
from termsteady.consistency.model import fitted
from termsteady.consistency.obstacles import obstacle
from termsteady.consistency.renderings import Choice, mend, settle
from termsteady.consistency.variation import variation
from termsteady.consistency.verdicts import Variant, Verdict
from termsteady.settings import Options

_OWNED = 0.6  # share of another term's mentions that read just so
_NEAR, _KNOWN = 0.75, 1.5  # sound likeness; Zipf frequency
_RIVALS = 5  # the commonest candidates that may be chosen


def choose(linked: Linked) -> list[Verdict]:
    """A verdict on every chain that has a rendering, with a confidence for each of its variants."""
    verdicts = list(weigh(linked))
    _score([variant for verdict in verdicts for variant in verdict.variants if not variant.allowed])
    # Mending the sure variants gives the choice more votes. A second run would see that, so this one must.
    for verdict in verdicts:
        counted = 0
        while (
            sure := sum(variant.confidence >= Options.edit_above for variant in verdict.variants)
        ) > counted:
            counted = sure
            rest = [v for v in verdict.variants if not v.allowed and v.confidence < Options.edit_above]
            left = {v.candidate for v in verdict.variants if v.confidence < Options.edit_above}
            votes, total = (
                len(verdict.choice.mentions) + sure,
                len(verdict.choice.mentions) + len(verdict.variants),
            )
            for variant in rest:
                variant.features |= tally(votes, total, len(left) + 1, len(verdict.chain.mentions))
            _score(rest)
        sure_variants = [v for v in verdict.variants if v.confidence >= Options.edit_above]
        if mended := sum(not variant.obstacle for variant in sure_variants):
            for variant in (variant for variant in sure_variants if variant.obstacle):
                variant.obstacle = obstacle(linked, verdict.chain, variant, verdict.choice, mended)
    return verdicts


def _score(variants: list[Variant]) -> None:
    scores = fitted("drift").score([variant.features for variant in variants])
    alike = defaultdict(list)
    for variant, log_odds in zip(variants, scores, strict=True):
        alike[variant.candidate].append(log_odds)
    summaries = {candidate: (fmean(values), max(values)) for candidate, values in alike.items()}
    for variant, log_odds in zip(variants, scores, strict=True):
        # Mentions that read the same are mostly right or wrong together, and a half-done repair is no use.
        mean, best = summaries[variant.candidate]
        same_name = (
            variant.features["is_name"] and variant.features["proper"] >= 0.5 and not variant.mention.surplus
        )
        pooled = (mean + best) / 2 if same_name else min(mean, log_odds + 1)
        variant.confidence = 0.5 + math.tanh(pooled / 2) / 2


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
                if not linked.was_read[mention.segment]:  # search gave it the rendering that then lost
                    variant.allowed = "not checked"
                if not variant.allowed:
                    variant.features = evidence.for_drift(chain, mention, candidate, choice, len(candidates))
                    if evidence.renders_more(mention) or variant.features["claimed_by_neighbour"] > _OWNED:
                        variant.allowed = "the rendering of another term"
                    variant.obstacle = obstacle(linked, chain, variant, choice)
                variants.append(variant)
        yield Verdict(chain, candidates, choice, evidence.is_name(chain, choice), variants)


def rivals(evidence: Evidence, chain: Chain, candidates: list[Candidate]) -> list[Candidate]:
    """The candidates that may be chosen. A name left in the source's script loses to a translated one."""
    candidates = candidates[:_RIVALS]
    described = [(candidate, evidence.candidate(chain, candidate)) for candidate in candidates]
    if any(
        chain.term.text in candidate.forms and not features["foreign"] for candidate, features in described
    ):
        # Beside the source's own spelling, a near one that the language does not know is a slip.
        described = [
            (c, f)
            for c, f in described
            if chain.term.text in c.forms or f["sounds_like_term"] < _NEAR or f["frequency"] > _KNOWN
        ]
        candidates = [candidate for candidate, _ in described]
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
