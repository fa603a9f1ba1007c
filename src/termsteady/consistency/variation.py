"""Differences between renderings that are not drift, whatever a model thinks of them."""

import regex
from anyascii import anyascii

from termsteady.consistency.chains import Candidate, Mention
from termsteady.consistency.likeness import sound, sound_likeness
from termsteady.languages import Language
from termsteady.languages.text import Span, Text

_PARTS = regex.compile(r"[ ·・•‧]+")
_SENTENCE_BREAK = regex.compile(r"\p{Ll}{4}\. ")  # unlike the stops of Prof. or J. Smith
_INITIALS = regex.compile(r"(?:\p{Lu}[\p{Lu}\d.&-]{0,5}[\p{Lu}.])s?")


def variation(source: Text, target: Text, mention: Mention, own: Candidate, choice: Candidate) -> str:
    """Why the mention may rightly read otherwise than the choice, or "" if nothing speaks for that."""
    assert mention.target
    text, chosen = target.surface(*mention.target), choice.forms[0]
    if not any(map(str.isalpha, text)) or regex.findall(r"\d+", text) != regex.findall(r"\d+", chosen):
        return "a number"
    if reason := is_no_rendering(target, mention):
        return reason
    if _content(target, mention.target) == _content(target, choice.span) and not _is_respelt(text, chosen):
        return "the same words"
    if (
        target.language.spaced
        and not text.isascii()
        and anyascii(text) == chosen
        and not target.is_foreign(*mention.target)
    ):
        return "the spelling with its accents"
    if _is_hyphenated_phrase(target, mention.target, choice.span):
        return "the same words"
    if target.is_foreign(*choice.span):
        return "the commonest rendering is itself untranslated"
    if text.islower() and target.properness(*choice.span) > 0.5 and not target.is_foreign(*mention.target):
        return "ordinary words that stand for a name"
    if _differ_beside_name(target, mention.target, choice.span) and not _is_respelt(text, chosen):
        return "ordinary words beside a name"
    if is_shortened(own.key, choice.key, target.language.spaced) or _is_one_part(
        target.language, text, chosen
    ):
        return "a shorter or fuller form"
    if (_INITIALS.fullmatch(text) and not _is_shouted(target, mention)) or _INITIALS.fullmatch(chosen):
        return "an abbreviation"
    if target.language.are_related(text, chosen) or (
        target.language.spaced and is_built_on(own.key, choice.key)
    ):
        return "another form of the same word"
    if _has_own_form(source, target, mention, choice) or is_in_longer_name(
        source, target, mention, len(sound(target, choice.span))
    ):
        return "another name in the source"
    return ""


def is_no_rendering(target: Text, mention: Mention) -> str:
    """Why nothing may be put in place of the mention's words, whatever is chosen, or ""."""
    assert mention.target
    if not target.properness(*mention.target) and not any(target.content[slice(*mention.target)]):
        return "a pronoun or another function word"
    if _SENTENCE_BREAK.search(target.surface(*mention.target)):
        return "the end of one sentence and the start of the next"
    if target.cuts_foreign_run(*mention.target):
        return "a part of an untranslated passage"
    return "the original spelling, given on purpose" if _is_quoted_as_is(target, mention) else ""


def is_shortened(one: str, other: str, spaced: bool) -> bool:
    """Whether one rendering is the other with parts left out: Brandt for Ida Brandt, 央行 for 中央银行."""
    short, long = sorted(
        (key.replace(" - ", " ").split() if spaced else list(key) for key in (one, other)), key=len
    )
    rest = iter(long)
    return len(short) < len(long) and all(part in rest for part in short)


def _content(text: Text, span: Span) -> list[str]:
    return [text.lexemes[word].normalized for word in range(*span) if text.content[word] or text.proper[word]]


def _is_respelt(one: str, other: str) -> bool:
    """Dai-yu and Dai Yu have the same words, and still differ as names."""
    return one.lower() != other.lower() and _letters(one) == _letters(other)


def _is_hyphenated_phrase(target: Text, one: Span, other: Span) -> bool:
    """Grammar decides between "pure Python" and "pure-Python code", but not between Dai-yu and Dai Yu."""
    if not target.language.spaced or _content(target, one) != _content(target, other):
        return False
    hyphens = [word for span in (one, other) for word in range(*span) if target.lexemes[word].text in "-‐"]
    ordinary = any(target.lexemes[word + step].text.islower() for word in hyphens for step in (-1, 1))
    return ordinary and not any(map(target.joins_syllables, hyphens))


def _differ_beside_name(target: Text, one: Span, other: Span) -> bool:
    """The Navalny case and the Navalny affair: the name is the same, and the rest is vocabulary."""
    names, rests = [], []
    for span in (one, other):
        lexemes = [
            (target.lexemes[word], target.proper[word] >= 0.5) for word in range(*span) if target.keys[word]
        ]
        names.append([lexeme.normalized for lexeme, named in lexemes if named])
        rests += [lexeme.text for lexeme, named in lexemes if not named]
    # Single characters, and syllables after a hyphen, are the end of the name itself.
    return (
        bool(names[0]) and names[0] == names[1] and any(len(word) > 1 for word in rests) and "-" not in rests
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))


def _is_one_part(language: Language, one: str, other: str) -> bool:
    """Whether one name is a spelling of just one part of the other: Chang beside Zhang Zhongmou."""
    short, long = sorted(([*map(language.sound, _PARTS.split(text))] for text in (one, other)), key=len)
    if len(short) == len(long):
        return False
    name, size = "".join(short), len(short)
    part = max(sound_likeness(name, "".join(long[at : at + size])) for at in range(len(long) - size + 1))
    return part > 0.7 and part > sound_likeness(name, "".join(long))


def _is_quoted_as_is(target: Text, mention: Mention) -> bool:
    """A tag, or a name in its own script in brackets after its translation: 温迪（Wendy）."""
    assert mention.target
    start = target.offsets(*mention.target)[0]
    before = target.segments[mention.segment][max(start - 60, 0) : start]
    if regex.search(r"(?:\S.*[#＃] ?|[@#＃])$", before):
        return True
    return target.is_foreign(*mention.target) and bool(regex.search(r"[(（][^()（）]*$", before))


def is_built_on(one: str, other: str) -> bool:
    """Beijinger, Novikova, Antizionist: one word with something added. One more letter is just a spelling."""
    short, long = sorted((one, other), key=len)
    added = len(long) - len(short)
    derived = long.startswith(short) and long.endswith(("a", "er", "an"))
    return derived or (added > 1 and (long.startswith(short) or long.endswith(short)))


def _is_shouted(target: Text, mention: Mention) -> bool:
    first, last = target.firsts[mention.segment], target.firsts[mention.segment + 1]
    words = [lexeme.text for lexeme in target.lexemes[first : min(last, first + 50)] if lexeme.cased]
    return len(words) > 1 and sum(map(str.isupper, words)) > max(1, len(words) / 2) and target.language.spaced


def _has_own_form(source: Text, target: Text, mention: Mention, choice: Candidate) -> bool:
    """Whether the source here is a name that only looks like the term, and the rendering follows it."""
    assert mention.target
    if not source.language.declines_names:
        return False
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
    """塔马林 holds 马林: the rendering is longer by just the sound of the character beside the term."""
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
