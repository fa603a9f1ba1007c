"""Writes a translation into the slots of its original, and fills the blanks of a bilingual file."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from termsteady.document import OPAQUE
from termsteady.formats.part import Blank, Copy
from termsteady.formats.runs import Patch
from termsteady.formats.slots import ROW_END, Original, Replacement, Slot

_UNWRITABLE = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPACES = re.compile("[\t-\r \x1c-\x1e\x85\u2028\u2029]+")
# A program fills `%s` and `{}` by position, and the two halves of a written-out tag must not change places.
_POSITIONAL = re.compile(
    r"%[^($%]*[A-Za-z@]|\{(?:[:!][^{}]*)?\}|(?:<|&lt;)(?:(?!<|&lt;|/>|/&gt;).)*", re.DOTALL
)
# In DOCX every run starts by closing the one before, so there it is the new run's formatting that tells.
_CLOSES = re.compile(r"</(?!.*<(?:\w+:)?(?:b|i|u|highlight|hyperlink)\b)|\]|\{\\[a-z]+0\}|<e[cpx]")
_EMPHASIS = re.compile(r"[*_~]+")
_LONGEST_MARK = 5  # ~~***


def replaced(original: Original, replacement: Replacement) -> list[Patch]:
    """The patches that put a translation in its original's place. All markup stays, in its order."""
    if sorted(replacement.order) != list(range(len(original.kept))) or (
        replacement.text.count(OPAQUE) != len(original.kept)
    ):
        raise ValueError(f"{replacement} does not keep what {original.text!r} holds.")
    if replacement.text == original.text:
        return []
    slots = original.slots
    shares = _shares(original, replacement)
    filled = [index for index, slot in enumerate(slots) if slot.pinned or shares[index].strip()]
    patches = list(_without_empty_markup(original, filled))
    removed = {patch.end for patch in patches}
    texts = [share.strip(" ") for share in shares]
    for one, other in pairwise(filled):
        has_break = any(slot.after_break and slot.start not in removed for slot in slots[one + 1 : other + 1])
        if not has_break and _has_space(slots, shares, one, other):
            host = _host_of_space(original, one, other)
            texts[host] = f"{texts[host]} " if host == one else f" {texts[host]}"
    # Only a line of plain text has white space at its ends.
    whole = original.text
    texts[0] = whole[: len(whole) - len(whole.lstrip(" \t"))] + texts[0]
    texts[-1] += whole[len(whole.rstrip(" \t")) :]

    kept = iter(_in_safe_order(original.kept, replacement.order))
    for slot, text in zip(slots, texts, strict=True):
        if not slot.pinned:
            parts = (_spelled(original, slot, part) for part in text.split(OPAQUE))
            patches.append(
                Patch(slot.start, slot.end, next(parts) + "".join(next(kept) + part for part in parts))
            )
    return patches


def _shares(original: Original, replacement: Replacement) -> list[str]:
    """Each slot's text. A pinned slot's `OPAQUE` counts only there, and nothing else can go into it."""
    slots, text = original.slots, replacement.text
    cuts = replacement.cuts or (len(text),) * (len(slots) - 1)
    free = [index for index, slot in enumerate(slots) if not slot.pinned]
    numbers, shares = iter(replacement.order), [""] * len(slots)
    for index, (start, end) in enumerate(pairwise((0, *cuts, len(text)))):
        share = text[start:end]
        if (
            slots[index].pinned
            and share.strip() == OPAQUE
            and not original.kept[replacement.order[text.count(OPAQUE, 0, start)]]
        ):
            next(numbers)
            shares[index] = share
            continue
        host = min(free, key=lambda other: abs(other - index))
        shares[host] += re.sub(OPAQUE, lambda _: OPAQUE * bool(original.kept[next(numbers)]), share)
    return [_UNWRITABLE.sub("", _SPACES.sub(" ", share)) for share in shares]


def _in_safe_order(kept: list[str], order: tuple[int, ...]) -> list[str]:
    positional = iter(spelling for spelling in kept if _POSITIONAL.fullmatch(spelling))
    return [next(positional) if _POSITIONAL.fullmatch(kept[n]) else kept[n] for n in order if kept[n]]


def _has_space(slots: list[Slot], shares: list[str], one: int, other: int) -> bool:
    if not (shares[one] and shares[other]):  # the translation has the pinned thing elsewhere
        return slots[other - 1].text.endswith(" ") or slots[one + 1].text.startswith(" ")
    return "".join(shares[one:other]).endswith(" ") or shares[other].startswith(" ")


def _host_of_space(original: Original, one: int, other: int) -> int:
    """Outside the markup: a link should not end in a space, and Markdown's emphasis cannot."""
    slots = original.slots
    if slots[one].pinned or slots[one + 1].pinned:
        return one + slots[one].pinned
    for index in range(one, other):
        if slots[index].text.endswith(" ") and (index == one or slots[index].text.isspace()):
            return index
    if slots[other].text.startswith(" "):
        return other
    text, markup = original.file_text, original.file_text[slots[one].end : slots[one + 1].start]
    if mark := _EMPHASIS.match(markup):
        free = [slot for slot in slots[: one + 1] if not slot.pinned]
        earlier = [_mark_before(text, free[0]), *(text[a.end : b.start] for a, b in pairwise(free))]
        return one + _EMPHASIS.findall(" ".join(earlier)).count(mark[0]) % 2
    return one + bool(_CLOSES.match(markup))


def _mark_before(text: str, slot: Slot) -> str:
    before = text[max(slot.start - _LONGEST_MARK, 0) : slot.start]
    return before[len(before.rstrip("*_~")) :]


def _without_empty_markup(original: Original, filled: list[int]) -> Iterator[Patch]:
    """An empty row would end its cue or paragraph, and Markdown shows the marks round an empty emphasis."""
    text, slots, done = original.file_text, original.slots, 0
    for index, slot in enumerate(slots):
        if index in filled or not filled:
            continue
        before, after = (slots[index - 1], slot) if index > filled[0] else (slot, slots[index + 1])
        mark = _mark_before(text, slot)
        if not (before.pinned or after.pinned) and ROW_END.fullmatch(text, before.end, after.start):
            yield Patch(before.end, after.start, "")
        elif mark and text.startswith(mark[::-1], slot.end) and slot.start - len(mark) >= done:
            done = slot.end + len(mark)
            if not slot.text.isspace():
                yield from (Patch(slot.start - len(mark), slot.start, ""), Patch(slot.end, done, ""))


def _spelled(original: Original, slot: Slot, text: str) -> str:
    spelled = slot.escape(Patch(slot.start, slot.end, text, forced=True))
    assert spelled is not None
    if "%" in text and "%" not in spelled and "%" in original.text:
        # The original shows how this string takes a per cent sign.
        return re.sub("％+", "%%" if "%%" in original.text else "%", spelled)
    return spelled


def filled(blanks: Mapping[int, Blank], patches: Mapping[int, list[Patch]]) -> Iterator[Patch]:
    """Copies each source that has `patches` to its target's place, with them applied."""
    groups: dict[Copy, list[int]] = defaultdict(list)
    for index, blank in blanks.items():
        groups[blank.copy].append(index)
    for copy, indices in groups.items():
        if patches.keys().isdisjoint(indices):
            continue
        text, position, parts = blanks[indices[0]].source.origin.text, copy.source[0], [copy.before]
        # A segment of the same copy that has no translation must not come along as one.
        own = (patches.get(index, [Patch(*blanks[index].content, "")]) for index in indices)
        for patch in sorted(patch for found in own for patch in found):
            parts += [text[position : patch.start], patch.text]
            position = patch.end
        yield Patch(*copy.target, "".join([*parts, text[position : copy.source[1]], copy.after]))
