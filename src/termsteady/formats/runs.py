"""Runs: the pieces of a file that make up a segment's text. Formats find them; all else is shared."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import accumulate, pairwise
from typing import NamedTuple

from termsteady.document import OPAQUE, Segment
from termsteady.files import Decoded
from termsteady.formats.opaque import opaque_spans


class Patch(NamedTuple):
    """Replaces `start:end` of a decoded file."""

    start: int
    end: int
    text: str
    forced: bool = False
    """A fix can be left out, but a translation must be written, as nearly as the format allows."""


Escape = Callable[[Patch], str | None]
"""Spells a patch's text as the file must hold it, or gives None where the format has no way to."""


def as_is(patch: Patch) -> str:
    return patch.text


def escape_markup(patch: Patch) -> str:
    return patch.text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def without(characters: str, patch: Patch) -> str | None:
    """For ASCII characters that a format cannot escape. Their full-width forms mean nothing to it."""
    if patch.forced:
        return patch.text.translate({ord(character): ord(character) + 0xFEE0 for character in characters})
    return patch.text if set(characters).isdisjoint(patch.text) else None


class Kind(Enum):
    LITERAL = auto()
    """The file holds the very same characters, so any part can be replaced."""
    ESCAPED = auto()
    """The file spells it another way, such as `&amp;`, so it is replaced whole."""
    BREAK = auto()
    """A line break with the white space round it. It reads as a space or as nothing, and always stays."""
    FIXED = auto()
    """Read, but never edited by a fix. If it has a span, a translation may move it or replace it whole."""


class Run(NamedTuple):
    """`text` is what a reader sees for `start:end` of the decoded file. Between runs lies markup."""

    text: str
    start: int
    end: int
    kind: Kind = Kind.LITERAL
    escape: Escape = as_is

    def cut(self, start: int, end: int) -> "Run":
        if self.kind is Kind.LITERAL:
            text = self.text[start:end]
            return Run(text, self.start + start, self.start + start + len(text), self.kind, self.escape)
        if start == 0 and end >= len(self.text):
            return self
        return self._replace(text=self.text[start:end], kind=Kind.FIXED)


def fixed(text: str, start: int = 0, end: int = 0, escape: Escape = as_is) -> Run:
    return Run(text, start, end, Kind.FIXED, escape)


OPAQUE_RUN = fixed(OPAQUE)
BREAK_RUN = Run(" ", 0, 0, Kind.BREAK)


def text_of(runs: Iterable[Run]) -> str:
    return "".join(run.text for run in runs)


def has_prose(runs: Iterable[Run]) -> bool:
    return any(run.text.replace(OPAQUE, "").strip() for run in runs)


def frozen(runs: Iterable[Run]) -> list[Run]:
    return [run if run.kind is Kind.BREAK else fixed(run.text) for run in runs]


def scan(
    text: str,
    start: int,
    end: int,
    syntax: re.Pattern[str],
    meaning: Callable[[re.Match[str]], str | Run | list[Run]],
    escape: Escape,
) -> Iterator[Run]:
    """The runs of `text[start:end]`, which is literal except where `syntax` matches.

    `meaning` gives the text that a match stands for ("" for markup), or runs to put in its place.
    """
    for match in syntax.finditer(text, start, end):
        yield Run(text[start : match.start()], start, match.start(), escape=escape)
        seen = meaning(match)
        if isinstance(seen, str):
            seen = Run(seen, *match.span(), Kind.ESCAPED, escape)
        yield from [seen] if isinstance(seen, Run) else seen
        start = match.end()
    yield Run(text[start:end], start, end, escape=escape)


@dataclass(frozen=True, slots=True)
class Passage:
    """A segment together with where its text lies in a file."""

    segment: Segment
    origin: Decoded
    runs: Sequence[Run]
    offsets: Sequence[int]
    """Where each run starts in the segment's text, and then the text's length."""

    def between(self, start: int, end: int) -> Iterator[tuple[Run, int, int]]:
        """Each run that overlaps `start:end`, and the overlap counted from the run's start."""
        index = bisect_right(self.offsets, start) - 1
        while start < end and index < len(self.runs) and (offset := self.offsets[index]) < end:
            yield self.runs[index], max(start - offset, 0), min(end, self.offsets[index + 1]) - offset
            index += 1


def passage(
    origin: Decoded,
    runs: Iterable[Run],
    place: str,
    *,
    locked: bool = False,
    time: tuple[float, float] | None = None,
    verbatim: bool = False,
) -> Passage:
    """Joins runs into one line of text. `verbatim` keeps the white space at its ends."""

    def joined(runs: list[Run]) -> Passage:
        texts = [run.text for run in runs]
        return Passage(
            Segment("".join(texts), place, locked, time), origin, runs, (0, *accumulate(map(len, texts)))
        )

    whole = joined([run for run in runs if run.text] if verbatim else _unwrapped(runs))
    masked: list[Run] = []
    position = 0
    for start, end in opaque_spans(whole.segment.text):
        masked += [run.cut(left, right) for run, left, right in whole.between(position, start)]
        masked.append(_opaque([run.cut(left, right) for run, left, right in whole.between(start, end)]))
        position = end
    if not masked:
        return whole
    masked += [run.cut(left, right) for run, left, right in whole.between(position, whole.offsets[-1])]
    return joined(masked)


def _opaque(runs: list[Run]) -> Run:
    """It can be moved only if no markup lies inside it."""
    is_text = all(run.kind in (Kind.LITERAL, Kind.ESCAPED) for run in runs)
    if is_text and all(one.end == other.start for one, other in pairwise(runs)):
        return fixed(OPAQUE, runs[0].start, runs[-1].end, runs[0].escape)
    return OPAQUE_RUN


_SPACE = " \t"
# A soft hyphen matches neither, so it is passed over like markup.
_ROW = re.compile(r"[^\r\n\xad]+|[\r\n]+")
# Han, kana and their punctuation, as in CSS Text's rule for segment breaks. Korean has spaces.
_UNSPACED = re.compile("[\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\uff00-\uff9f\U00020000-\U0003ffff]")
_WIDE_PUNCTUATION = "“”‘’…—·"


def _unwrapped(runs: Iterable[Run]) -> list[Run]:
    joined: list[Run] = []
    for row in filter(None, map(_stripped, _rows(runs))):
        if joined:
            edges = (joined[-1].text[-1] + row[0].text[0]).strip(_WIDE_PUNCTUATION)
            unspaced = edges and all(map(_UNSPACED.match, edges))
            joined.append(BREAK_RUN._replace(text="") if unspaced else BREAK_RUN)
        joined += row
    return joined


def _rows(runs: Iterable[Run]) -> Iterator[list[Run]]:
    row: list[Run] = []
    for run in runs:
        if run.kind is Kind.BREAK:
            yield row
            row = []
            continue
        for match in _ROW.finditer(run.text):
            if match[0][0] in "\r\n":
                yield row
                row = []
            else:
                row.append(run.cut(*match.span()))
    yield row


def _stripped(row: list[Run]) -> list[Run]:
    seen = [index for index, run in enumerate(row) if run.text.strip(_SPACE)]
    if not seen:
        return []
    row = row[seen[0] : seen[-1] + 1]
    row[0] = row[0].cut(len(row[0].text) - len(row[0].text.lstrip(_SPACE)), len(row[0].text))
    row[-1] = row[-1].cut(0, len(row[-1].text.rstrip(_SPACE)))
    return row
