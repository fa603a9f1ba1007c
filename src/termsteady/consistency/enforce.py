"""The glossary as a chooser: it has made the choice, so all that is in doubt is which words to replace."""

import functools
import math
from collections.abc import Iterator

from termsteady.consistency.chains import Candidate, Chain, Mention
from termsteady.consistency.evidence import Evidence
from termsteady.consistency.likeness import sound, sound_likeness
from termsteady.consistency.linked import Linked
from termsteady.consistency.model import fitted
from termsteady.consistency.renderings import Choice, mend
from termsteady.consistency.variation import is_built_on, is_in_longer_name, is_no_rendering, is_shortened
from termsteady.consistency.verdicts import Variant, Verdict
from termsteady.glossary.entry import Entry
from termsteady.languages.text import Span, Text

_WELL_KNOWN = 4.0  # Zipf frequency
_RESPELT = 0.6  # sound likeness
_LINKED = 0.2  # probability
_SYNONYM = 0.35  # cosine
_STEADY_FOR_SURE = 0.5  # log-odds


def enforce(linked: Linked) -> Iterator[Verdict]:
    """A verdict for each glossary term. The chains' renderings must be settled."""
    target, evidence = linked.target, functools.cache(lambda: Evidence(linked))
    for chain in linked.chains:
        entry = chain.entry
        if not entry or entry.leave:
            continue
        wording = wording_of(entry, target)
        whole = (0, wording.firsts[1])
        is_name = _is_name(linked, chain, entry, wording)
        places = allowed_places(target, wording)
        if is_name and not target.language.spaced:
            places -= _inside_longer_names(chain, target, places)
        choice = Choice.of(wording, whole, entry.rendering, sorted(places))
        mend(chain, choice, is_name, linked)
        if not (candidates := chain.candidates(target)):
            continue
        agreeing = next((candidate for candidate in candidates if candidate.key == choice.key), None)
        variants = []
        for own in candidates:
            for mention in own.mentions if own is not agreeing else ():
                allowed = _variation(
                    linked, mention, own, choice, wording.key(*whole), is_name, bool(agreeing)
                )
                variant = Variant(mention, own, allowed)
                if not allowed:
                    usual = agreeing or candidates[0]
                    variant.features = evidence().for_drift(chain, mention, own, usual, len(candidates))
                    alike = sound_likeness(sound(target, mention.target or whole), choice.sound)
                    variant.confidence = _confidence(variant, is_name, alike, is_usual=own is usual)
                variants.append(variant)
        chosen = Candidate(choice.key, agreeing.mentions if agreeing else [], 1.0, target)
        chosen.forms, chosen.span = target.language.forms(entry.rendering), candidates[0].span
        yield Verdict(chain, candidates, chosen, is_name, variants, from_glossary=True)


def wording_of(entry: Entry, target: Text) -> Text:
    return Text([entry.rendering, *entry.variants], target.language)


def allowed_places(target: Text, wording: Text) -> set[Span]:
    return {span for index in range(len(wording.segments)) for span in _places(target, wording, index)}


def _is_name(linked: Linked, chain: Chain, entry: Entry, wording: Text) -> bool:
    for text, words in ((linked.target, entry.rendering), (linked.source, entry.term)):
        if text.has_capitals and not text.language.capitalises_nouns:
            return not words.islower()
    tagged = linked.source.properness(*chain.term.first) > 0.5
    return (
        tagged
        or sound_likeness(sound(linked.source, chain.term.first), sound(wording, (0, wording.firsts[1])))
        > 0.5
    )


def _places(target: Text, wording: Text, index: int) -> list[Span]:
    """Where the translation has one of the entry's renderings, as a name or as ordinary words."""
    span = wording.firsts[index], wording.firsts[index + 1]
    keys = {wording.key(*span)}
    if target.language.spaced:
        words = list(zip(wording.lexemes[slice(*span)], wording.keys[slice(*span)], strict=True))
        as_name = [
            lexeme.name_stem if lexeme.key or (lexeme.capital and at) else key
            for at, (lexeme, key) in enumerate(words)
        ]
        as_words = [lexeme.key or key for lexeme, key in words]
        keys |= {" ".join(filter(None, parts)) for parts in (as_name, as_words)} | {
            " ".join(lexeme.name_stem for lexeme, _ in words)
        }
    return [place for key in keys if key for place in target.find(key)]


def _inside_longer_names(chain: Chain, target: Text, places: set[Span]) -> set[Span]:
    """Without spaces, the unwanted 诺拉娜 would pass for the wanted 诺拉."""
    sure = [m.target for m in chain.mentions if m.target and m.probability > 0.8 and m.target not in places]
    return {
        (start, end)
        for first, last in sure
        for start in range(first, last)
        for end in range(start + 1, last + 1)
        if (start, end) in places and target.cuts_word(start, end)
    }


def _variation(
    linked: Linked, mention: Mention, own: Candidate, choice: Choice, key: str, is_name: bool, in_use: bool
) -> str:
    """Why even a glossary does not apply here. `in_use` says that other mentions follow it."""
    assert mention.target
    source, target = linked.source, linked.target
    language, text = target.language, target.surface(*mention.target)
    if reason := is_no_rendering(target, mention):
        return reason
    # Carl may be renamed Carlos, but where Iran is the name, Iranian is its adjective.
    renaming = is_name and not in_use and language.frequency(choice.key) < _WELL_KNOWN
    built_on = language.spaced and (is_built_on(own.key, key) or key in own.key)
    if not renaming and (
        language.are_related(text, choice.key) or (built_on and len(own.key) > len(key) + 1)
    ):
        return "another form of the same word"
    if language.spaced and in_use and is_shortened(own.key, key, spaced=True):
        return "a shorter or fuller form"
    if is_name and text.islower() and own.weight < 0.5 + in_use and not target.is_foreign(*mention.target):
        return "ordinary words that stand for a name"
    if (in_use or own.weight < 0.5) and is_in_longer_name(source, target, mention, len(choice.sound)):
        return "another name in the source"
    return ""


def _confidence(variant: Variant, is_name: bool, alike: float, is_usual: bool) -> float:
    """That the words are the term's rendering. `alike` compares their sound with the glossary's."""
    features, own = variant.features, variant.candidate
    linked = features["probability"] * (1 - features["linked_elsewhere"] / 2)
    if is_name and (features["variant_foreign"] or (alike > _RESPELT and linked > _LINKED)):
        return 1 - (1 - linked) * (1 - alike) / 2
    if is_usual:  # what the engine makes of the term again and again, or the only thing
        doubt = math.prod(1 - mention.probability for mention in own.mentions[:3])
        return max(linked, features["variant_sounds_like_term"], (1 - doubt) * (len(own.mentions) > 1))
    # An odd rendering among many is as often a wrong link as without a glossary; only steadiness is sure.
    drift = 1 / (1 + math.exp(-fitted("drift").score([features])[0] - _STEADY_FOR_SURE))
    synonym = not is_name and features["same_meaning"] > _SYNONYM and not features["claimed_by_neighbour"]
    return max(drift, linked * synonym)
