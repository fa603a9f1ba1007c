"""Examples for the choice model and the drift model, labelled by human references and by planted drift."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from corpora import Document, linked
from planting import Planted

from termsteady.consistency.choose import rivals, weigh
from termsteady.consistency.evidence import Evidence, Features
from termsteady.consistency.linked import Linked
from termsteady.consistency.renderings import settle
from termsteady.consistency.verdicts import Variant
from termsteady.languages.text import Text


@dataclass(frozen=True)
class Example:
    features: Features
    drift: bool | None
    """None where the reference cannot tell."""
    description: str


def _segments_with(text: Text, key: str) -> set[int]:
    return {text.segment_of[start] for start, _ in text.find(key)}


def _described(pair: Linked, term: str, variant: Variant, choice: str) -> str:
    segment, (start, end) = variant.mention.segment, pair.target.offsets(*variant.mention.target)
    line = pair.target.segments[segment]
    return f"{term}: {line[max(start - 25, 0) : start]}[{line[start:end]} → {choice}]{line[end : end + 20]}"


def _is_respelling(features: Features) -> bool:
    return bool(features["is_name"]) and (
        features["variant_foreign"] > features["choice_foreign"]
        or (
            features["sound_likeness"] > 0.55
            and min(features["variant_frequency"], features["choice_frequency"]) < 3.5
            and not features["target_has_capitals"] * features["shared_words"]
        )
    )


def _are_both_renderings(features: Features) -> bool:
    """Whether the variant and the choice each plainly stand for the whole term."""
    if features["is_name"] and features["target_has_capitals"] and features["proper"] > 0.5:
        return features["choice_sounds_like_term"] > 0.6
    flaws = ("strayed", "loose_end", "choice_strayed", "choice_loose_end", "linked_elsewhere")
    sure = min(features["probability"], features["choice_probability"]) > 0.7
    return sure and features["same_meaning"] > 0.5 and max(features[name] for name in flaws) < 0.3


def engine_examples(document: Document) -> Iterator[Example]:
    """A variant is drift if the human is steady there, and either has the choice or writes a name."""
    human = linked(document, document.reference)
    steady = {}  # for each term, the human's usual rendering
    for verdict in weigh(human):
        steady[verdict.chain.term.first] = verdict.choice.key
    for translation in document.systems.values():
        pair = linked(document, translation)
        for verdict in weigh(pair):
            key = steady.get(verdict.chain.term.first, "")
            usual = _segments_with(human.target, key) if key else set()
            with_choice = _segments_with(human.target, verdict.choice.key)
            agreeing = sum(m.segment in usual for m in verdict.choice.mentions) / len(verdict.choice.mentions)
            for variant in verdict.variants:
                if variant.allowed:
                    continue
                segment = variant.mention.segment
                is_steady = segment in usual and agreeing > 0.5
                drift: bool | None
                if is_steady and _is_respelling(variant.features):
                    drift = True
                elif segment in _segments_with(human.target, variant.candidate.key):
                    drift = None if verdict.is_name and segment in with_choice else False
                elif segment in with_choice:
                    drift = key == verdict.choice.key  # else the choice is only a part of the human's words
                elif _is_respelling(variant.features):
                    drift = None
                else:  # the human has a third wording
                    drift = is_steady and _are_both_renderings(variant.features)
                yield Example(
                    variant.features,
                    drift,
                    _described(pair, verdict.chain.term.text, variant, verdict.choice.forms[0]),
                )


def planted_examples(document: Document, planted: Planted) -> Iterator[Example]:
    """A variant is drift if its edit gives back the human's words, or in a tie makes the two the same."""
    pair = linked(document, planted.translation)
    places = defaultdict(list)
    for place in planted.places:
        places[place.segment].append(place)
    for verdict in weigh(pair):
        choice = verdict.choice.forms[0]
        # A tie may be settled for the planted spelling, which makes the original the variant.
        originals = {
            p.replacement for p in planted.places if planted.translation[p.segment][p.start : p.end] == choice
        }
        for variant in verdict.variants:
            if variant.allowed:
                continue
            segment, (start, end) = variant.mention.segment, pair.target.offsets(*variant.mention.target)
            line = planted.translation[segment]
            touched = [p for p in places[segment] if p.start < end and start < p.end]
            drift: bool | None
            if touched:
                place = touched[0]
                drift = (
                    line[:start] + choice + line[end:]
                    == line[: place.start] + place.replacement + line[place.end :]
                )
            elif line[start:end] in originals:
                drift = True
            elif not (
                verdict.is_name or variant.features["term_proper"] + variant.features["choice_proper"] > 1
            ):
                continue  # how people vary ordinary words says little about how engines do
            else:  # people misspell names too
                drift = (
                    None
                    if _is_respelling(variant.features) and variant.features["sound_likeness"] > 0.7
                    else False
                )
            yield Example(variant.features, drift, _described(pair, verdict.chain.term.text, variant, choice))


def choice_examples(document: Document, translation: list[str]) -> Iterator[Features]:
    """For two renderings of a term, the features of the one that the human uses less those of the other."""
    pair, human = linked(document, translation), linked(document, document.reference)
    for chain in pair.chains + human.chains:
        settle(chain)
    evidence = Evidence(pair)
    for chain, theirs in zip(pair.chains, human.chains, strict=True):
        candidates = rivals(evidence, chain, chain.candidates(pair.target))
        if len(candidates) < 2:
            continue
        shares = [sum(m.key == c.key for m in theirs.mentions) / len(theirs.mentions) for c in candidates]
        features = [evidence.for_choice(chain, candidate, candidates) for candidate in candidates]
        for winner, loser in permutations(range(len(candidates)), 2):
            if shares[winner] >= 0.7 and shares[loser] <= 0.2:
                yield {
                    name: float(value) - float(features[loser][name])
                    for name, value in features[winner].items()
                }
