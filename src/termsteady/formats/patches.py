"""Turns an edit of a segment's text into the smallest changes to its file, and applies them."""

import codecs
import re
from collections.abc import Iterable

from termsteady.document import OPAQUE, Edit
from termsteady.errors import TermsteadyError
from termsteady.files import LINE_END, Decoded
from termsteady.formats.runs import Kind, Passage, Patch, Run

_UNWRITABLE = re.compile(f"[\x00-\x08\x0a-\x1f\ud800-\udfff\ufffe\uffff{OPAQUE}]")


def patches_for(passage: Passage, edit: Edit) -> list[Patch] | None:
    """None if the edit cannot be made without harm to what surrounds it."""
    text, start, end, new = passage.segment.text, edit.start, edit.end, edit.replacement
    if passage.segment.locked or not 0 <= start <= end <= len(text) or _UNWRITABLE.search(new):
        return None
    if OPAQUE in text[start:end] or any(run.kind is Kind.FIXED for run, _, _ in passage.between(start, end)):
        return None
    breaks = _breaks(passage, start, end)
    spaces = sum(len(run.text) for _, run in breaks)
    if spaces > new.count(" "):
        # Two words on two lines become one. The break moves to a space beside them, the one after
        # them only where no other edit could want it for the same purpose.
        if text[start - 1 : start] == " " and not _breaks(passage, start - 1, start):
            start, new = start - 1, " " + new
        elif text[end : end + 1] == " " and _breaks(passage, 0, len(text)) == breaks:
            end, new = end + 1, new + " "
        if spaces > new.count(" "):
            return None

    shares = []
    for offset, run in breaks:
        if run.text:
            words = new.split(" ")
            count = min(text.count(" ", start, offset) + 1, len(words) - spaces)
            share, new = " ".join(words[:count]), " ".join(words[count:])
            spaces -= 1
        else:
            length = min(offset - start, max(len(new) - 1, 1), new.index(" ") if spaces else len(new))
            share, new = new[:length], new[length:]
        shares.append((start, offset, share))
        start = offset + len(run.text)

    patches: list[Patch] = []
    for row in [*shares, (start, end, new)]:
        if (found := _patches_in_row(passage, *row)) is None:
            return None
        patches += found
    return patches


def _breaks(passage: Passage, start: int, end: int) -> list[tuple[int, Run]]:
    """The line breaks inside `start:end`, each with its offset in the segment's text."""
    breaks = []
    for run, left, right in passage.between(start, end):
        if run.kind is Kind.BREAK:
            breaks.append((start, run))
        start += right - left
    return breaks


def _patches_in_row(passage: Passage, start: int, end: int, new: str) -> list[Patch] | None:
    text = passage.segment.text
    if not new.strip() and _empties_row(passage, start, end):
        return None
    # Letters that stay keep their run, and so their formatting: a drop cap, half a word in bold.
    kept = _shared_start(text[start:end], new)
    left, new = start + kept, new[kept:]
    kept = _shared_start(text[left:end][::-1], new[::-1])
    right, new = end - kept, new[: len(new) - kept]
    overlaps = list(passage.between(left, right))
    if not overlaps and new:
        # An insertion joins a letter of the edited span if it can.
        before = [(run, offset, offset) for run, _, offset in passage.between(max(left - 1, 0), left)]
        after = [(run, offset, offset) for run, offset, _ in passage.between(left, left + 1)]
        sides = after + before if left == start < end else before + after
        overlaps = [side for side in sides if side[0].kind in (Kind.LITERAL, Kind.ESCAPED)][:1]
        if not overlaps:
            return None

    patches = []
    for index, (run, first, last) in enumerate(overlaps):
        if run.kind is Kind.FIXED:
            return None
        length = len(new) if index == len(overlaps) - 1 else last - first
        share, new = new[:length], new[length:]
        if run.kind is Kind.LITERAL:
            span = run.start + first, run.start + last
        elif first == last and first in (0, len(run.text)):
            span = (run.end, run.end) if first else (run.start, run.start)
        else:
            span, share = (run.start, run.end), run.text[:first] + share + run.text[last:]
        if (spelled := run.escape(Patch(*span, share))) is None:
            return None
        patches.append(Patch(*span, spelled))
    return patches


def _shared_start(old: str, new: str) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(old), len(new)))


def _empties_row(passage: Passage, start: int, end: int) -> bool:
    """A blank line would end the cue or the paragraph early."""
    length = len(passage.segment.text)
    after_break = any(
        at + len(run.text) == start for at, run in _breaks(passage, max(start - 1, 0), start + 1)
    )
    before_break = any(at == end for at, _ in _breaks(passage, max(end - 1, 0), end + 1))
    return (after_break and (before_break or end == length)) or (before_break and start == 0)


def patched(origin: Decoded, patches: Iterable[Patch]) -> bytes:
    """The file's bytes with the patches applied.

    Bytes are copied, not encoded again, because cp932 and Big5 have two codes for some characters.
    """
    codec = _with_byte_order(origin)
    bom = "\ufeff".encode(codec, "ignore")
    cursor = len(bom) if origin.data.startswith(bom) else 0
    decoder = codecs.getincrementaldecoder(codec)()

    def take(length: int) -> bytes:
        nonlocal cursor
        start = cursor
        while length > 0 and cursor < len(origin.data):
            # No character is shorter than a byte, so this never reads too far.
            chunk = origin.data[cursor : cursor + length]
            cursor += len(chunk)
            length -= len(decoder.decode(chunk))
        return origin.data[start:cursor]

    chunks, texts, position = [origin.data[:cursor]], [], 0
    for patch in sorted(patches, key=lambda patch: (patch.start, patch.end)):
        if patch.start < position:
            raise ValueError(f"Edits of {origin.name} overlap at character {patch.start}.")
        chunks += [take(patch.start - position), _encoded(origin, patch, codec)]
        take(patch.end - patch.start)
        texts += [origin.text[position : patch.start], patch.text]
        position = patch.end
    data = b"".join([*chunks, origin.data[cursor:]])
    if data.decode(codec, "replace").removeprefix("\ufeff") != "".join([*texts, origin.text[position:]]):
        # Encodings with shift states, such as ISO-2022-JP, cannot be spliced.
        raise TermsteadyError(f"{origin.name}: the fixes cannot be written in {codec}. Save it as UTF-8.")
    return data


def _with_byte_order(origin: Decoded) -> str:
    codec = codecs.lookup(origin.codec).name
    if codec in ("utf-16", "utf-32"):
        return codec + ("-le" if origin.data.startswith(codecs.BOM_LE) else "-be")
    return codec


def _encoded(origin: Decoded, patch: Patch, codec: str) -> bytes:
    try:
        return patch.text.encode(codec)
    except UnicodeEncodeError as error:
        line = len(LINE_END.findall(origin.text, 0, patch.start)) + 1
        raise TermsteadyError(
            f"{origin.name}, line {line}: a fix needs {patch.text[error.start]!r}, which the file's encoding "
            f"({codec}) cannot hold. Save the file as UTF-8 and run again."
        ) from None
