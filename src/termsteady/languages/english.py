"""English."""

import re
from collections.abc import Collection, Sequence
from typing import ClassVar

from rapidfuzz.distance import Prefix

from termsteady.languages.base import Slot
from termsteady.languages.european import European

# The published lists hold hundreds of content words, such as "computer" and "world".
_CLOSED_CLASSES = """
    a an the this that these those some any each every either neither no all both such another other
    i me my mine myself you your yours yourself yourselves he him his himself she her hers herself
    it its itself we us our ours ourselves they them their theirs themselves one
    who whom whose which what when where why how there here
    am is are was were be been being have has had having do does did
    will would shall should can could may might must not 's 't 'd 'm 'll 're 've
    don doesn didn isn aren wasn weren hasn haven hadn wouldn shouldn couldn
    of to in on at by for with from as into onto upon about over under up down out off through between
    among against during before after above below within without toward towards than per via
    and or but nor so yet if because while although though since unless until whether
    then also too very just only more most much many even still
"""
_SUFFIX = re.compile(r"(?:ing|ed|ly|(?<![sui])s)$")
_DERIVED = re.compile(r"(?:an|ese|ish|[qlnt]i|ic|er|ern|al|ly|ing|ed|ment|ion|ity|ive|ist|ism)s?$|es$")
_ENDING = re.compile(r"(?:ian|ism|ist|t?ic|ing|ion|ity|ive|ment|er|or|ed|al)?s?")
_WORD_FORMING = re.compile(r"(?:ism|ist|ing|ion|ity|ive|ment|tic|ians)s?$")  # unlike the ends of names
_SHORTEST_ROOT = 4
_BEFORE_VERB = re.compile(
    r"(?i)\b(?:to|be|been|is|are|was|were|ha[sd]|have|not|will|would|can|could|should|may|must"
    r"|i|you|s?he|we|they|\w+ly) $"
)
_VOWEL_SOUND = re.compile(
    r"(?!eu|ewe|one\b|once|u[bcfklrstv][aeiou]|uni|ukr)[aeiou]|hour|honou?r|honest|heir"
)


class English(European):
    liaisons: ClassVar = {"a ": "an "}
    _function_words = frozenset(_CLOSED_CLASSES.split())

    def name_stem(self, word: str) -> str:
        plural = len(word) > 3 or (word[:-1].isupper() and len(word) > 2)  # TVs
        return self.normalized(word).removesuffix("s" * plural)

    def are_related(self, one: str, other: str) -> bool:
        short, long = sorted((one, other), key=len)
        if _share_root(one, other) or long == _plural(short) == f"{short}es":  # the Joneses
            return True
        derived = any(len(word) == len(long) and _DERIVED.search(word.lower()) for word in (one, other))
        return derived and super().are_related(one, other)

    def forms(self, rendering: str) -> list[str]:
        regular = rendering.split()[-1].islower() and not _suffix(rendering)
        return [rendering, _plural(rendering)] if regular else [rendering]

    def inflect(self, slot: Slot, old: Collection[str], new: Sequence[str], is_name: bool) -> str | None:
        if re.search(r"['’]s ", slot.text):
            return None  # "China's ministry" needs no article, and what replaces it may
        suffix = _suffix(slot.text)
        if not is_name:
            if suffix not in ("", "s") or _BEFORE_VERB.search(slot.before):
                return None  # verbs have irregular forms and their own prepositions
            return next((form for form in new if _suffix(form) == suffix), None)
        if matching := [form for form in new if (_suffix(form) == "s") == (suffix == "s")]:
            return matching[0]
        # A final s may be the name's own (Lukas) or a plural (the Brandts).
        if suffix == "s" and (slot.text[:-1] in old or re.search(r"\b(?:[Tt]he|two|[Bb]oth) $", slot.before)):
            return _plural(new[0])
        return None if f"{slot.text}s" in old else new[0]

    def join(self, slot: Slot, replacement: str) -> Slot | None:
        if slot.text.endswith("s") and not replacement.endswith("s") and re.match(r"['’](?!\w)", slot.after):
            if re.search(r"(?<!\w)['‘]\w", slot.before):  # a possessive, or the end of that quotation?
                return None
            slot = slot._replace(after=f"{slot.after[0]}s{slot.after[1:]}")
        return super().join(slot, replacement)

    def starts_with_vowel(self, text: str) -> bool:
        return bool(_VOWEL_SOUND.match(self.sound(text[:1]) + text[1:].lower()))


def _share_root(one: str, other: str) -> bool:
    """Darwinism and Darwinians, memes and memetic: one root with two endings, however rare the words."""
    size = Prefix.similarity(one, other)
    # The endings may begin alike, as -ism and -ian do.
    return any(
        _ENDING.fullmatch(one[at:]) and _ENDING.fullmatch(other[at:]) and one[at:] != other[at:]
        for at in range(max(size - 2, _SHORTEST_ROOT), size + 1)
    ) and any(_WORD_FORMING.search(word) for word in (one, other))


def _plural(noun: str) -> str:
    if re.search(r"\b[a-z]+[^aeiou]y$", noun):  # but the Marys
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "sh", "ch")) else "s")


def _suffix(text: str) -> str:
    match = _SUFFIX.search(text.lower())
    return match[0] if match else ""
