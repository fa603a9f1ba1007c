"""The glossary as a chooser: it has made the choice, so all that is in doubt is which words to replace."""

from collections.abc import Iterator

from termsteady.consistency.chains import Candidate, Chain, Mention
from termsteady.consistency.guesses import Linked
from termsteady.consistency.likeness import sound, sound_likeness
from termsteady.consistency.renderings import Choice, mend
from termsteady.consistency.variation import is_in_longer_name, is_shortened
from termsteady.consistency.verdicts import Variant, Verdict
from termsteady.glossary.entry import Entry
from termsteady.languages.text import Span, Text


def enforce(linked: Linked) -> Iterator[Verdict]:
    """A verdict for each glossary term. The chains' renderings must be settled."""
    target = linked.target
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
        agreeing = next((c.mentions for c in candidates if c.key == choice.key), [])
        variants = [
            _variant(linked, mention, candidate, choice, wording.key(*whole), is_name, bool(agreeing))
            for candidate in candidates
            if candidate.key != choice.key
            for mention in candidate.mentions
        ]
        chosen = Candidate(
            choice.key, agreeing, target.language.forms(entry.rendering), 1.0, candidates[0].span
        )
        yield Verdict(chain, candidates, chosen, is_name, variants, from_glossary=True)


def wording_of(entry: Entry, target: Text) -> Text:
    return Text([entry.rendering, *entry.variants], target.language)


def allowed_places(target: Text, wording: Text) -> set[Span]:
    return {span for index in range(len(wording.segments)) for span in _places(target, wording, index)}


def _is_name(linked: Linked, chain: Chain, entry: Entry, wording: Text) -> bool:
    for text, words in ((linked.target, entry.rendering), (linked.source, entry.term)):
        if text.has_capitals and not text.language.capitalises_nouns:
            return not words.islower()
    tagged = linked.source.properness(*chain.term.spans[0]) > 0.5
    return (
        tagged
        or sound_likeness(sound(linked.source, chain.term.spans[0]), sound(wording, (0, wording.firsts[1])))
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


def _variant(
    linked: Linked, mention: Mention, own: Candidate, choice: Choice, key: str, is_name: bool, in_use: bool
) -> Variant:
    assert mention.target
    source, target = linked.source, linked.target
    text = target.surface(*mention.target)
    if not target.properness(*mention.target) and not any(target.content[slice(*mention.target)]):
        return Variant(mention, own, "a pronoun or another function word")
    if target.language.are_related(text, choice.key) and (
        in_use or not is_name or target.language.frequency(choice.key) > 4
    ):
        return Variant(mention, own, "another form of the same word")
    if not is_name and target.language.spaced and key in own.key:
        return Variant(mention, own, "a part of a compound")
    if target.language.spaced and in_use and is_shortened(own.key, key, spaced=True):
        return Variant(mention, own, "a shorter or fuller form")
    if own.weight < 0.5 + in_use and is_in_longer_name(source, target, mention, len(choice.sound)):
        return Variant(mention, own, "another name in the source")
    # Words are surely the rendering if the links say so, here or again and again, or if they sound like it.
    doubt = 1.0
    for other in own.mentions[:5]:
        doubt *= 1 - (other.probability if other is mention else other.probability / 2)
    alike = sound_likeness(sound(target, mention.target), choice.sound) if is_name else 0.0
    if alike > 0.55:
        doubt *= (1 - alike) / 2
    elif is_name and target.has_capitals and not target.properness(*mention.target) and own.weight < 0.5:
        doubt = max(doubt, 0.4)  # "the girl" may well stand for the name
    return Variant(mention, own, confidence=1 - doubt * (1 - mention.probability * (len(own.mentions) > 1)))
