"""Differences between renderings that are not drift, whatever a model thinks of them."""

import regex

from termsteady.consistency.chains import Candidate, Mention
from termsteady.consistency.likeness import sound, sound_likeness
from termsteady.languages.text import Text

_INITIALS = regex.compile(r"(?:\p{Lu}[\p{Lu}\d.&-]{0,5}[\p{Lu}.])s?")


def variation(source: Text, target: Text, mention: Mention, own: Candidate, choice: Candidate) -> str:
    """Why the mention may rightly read otherwise than the choice, or "" if nothing speaks for that."""
    assert mention.target
    text, chosen = target.surface(*mention.target), choice.forms[0]
    if not any(map(str.isalpha, text)) or regex.findall(r"\d+", text) != regex.findall(r"\d+", chosen):
        return "a number"
    if not target.properness(*mention.target) and not any(target.content[slice(*mention.target)]):
        return "a pronoun or another function word"
    if is_shortened(own.key, choice.key, target.language.spaced):
        return "a shorter or fuller form"
    if (_INITIALS.fullmatch(text) and not _is_shouted(target, mention)) or _INITIALS.fullmatch(chosen):
        return "an abbreviation"
    if target.language.are_related(text, chosen):
        return "another form of the same word"
    if _has_own_form(source, target, mention, choice) or is_in_longer_name(
        source, target, mention, len(sound(target, choice.span))
    ):
        return "another name in the source"
    return ""


def is_shortened(one: str, other: str, spaced: bool) -> bool:
    """Whether one rendering is the other with parts left out: Brandt for Ida Brandt, 央行 for 中央银行."""
    short, long = sorted(
        (key.replace(" - ", " ").split() if spaced else list(key) for key in (one, other)), key=len
    )
    rest = iter(long)
    return len(short) < len(long) and all(part in rest for part in short)


def _is_shouted(target: Text, mention: Mention) -> bool:
    words = [word for word in target.words(mention.segment)[:50] if word.lower() != word.upper()]
    return len(words) > 1 and sum(map(str.isupper, words)) > max(1, len(words) / 2) and target.language.spaced


def _has_own_form(source: Text, target: Text, mention: Mention, choice: Candidate) -> bool:
    """Whether the source here is a name that only looks like the term, and the rendering follows it."""
    assert mention.target
    ours, theirs = sound(target, mention.target), sound(target, choice.span)
    start, end = mention.source
    form = source.language.normalized(source.surface(start, end))
    if all(
        source.language.normalized(source.surface(*other.source)) != form for other in choice.mentions[:50]
    ):
        here = sound(source, mention.source)  # Ivanova among the Ivanovs
        if source.properness(start, end) >= 0.5 and sound_likeness(ours, here) > sound_likeness(theirs, here):
            return True
    return False


def is_in_longer_name(source: Text, target: Text, mention: Mention, usual_length: int) -> bool:
    """塔马林 holds 马林: the rendering is longer than usual by just the sound of the character beside the term."""
    assert mention.target
    (start, end), ours = mention.source, sound(target, mention.target)
    if source.language.spaced or len(ours) <= usual_length:
        return False
    plain = sound_likeness(ours, sound(source, mention.source))
    wider = [(start - 1, end)] * source.touches_previous(start) + [
        (start, end + 1)
    ] * source.touches_previous(end)
    return any(
        (likeness := sound_likeness(ours, sound(source, span))) > 0.75 and likeness > plain + 0.08
        for span in wider
    )
