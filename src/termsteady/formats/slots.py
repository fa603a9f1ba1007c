"""A segment as slots: the stretches between its markup, which a translation fills in the same order."""

import re
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

from termsteady.document import OPAQUE
from termsteady.formats.runs import Escape, Kind, Passage, as_is

# Soft hyphens, and the quotation marks that continue a PO string on the next line.
_MEANINGLESS = re.compile(r'(?:\xad|&shy;|&#173;|&#x[aA][dD];|"\s+")*')
ROW_END = re.compile(r"[ \t]*\\?[\r\n][\s>]*")
"""A line break with no markup but Markdown's own: a backslash before it, and quote marks after."""


@dataclass(frozen=True, slots=True)
class Slot:
    text: str
    start: int = 0
    end: int = 0
    escape: Escape = as_is
    after_break: bool = False
    """A line break or a tab lies before it, and serves as a space."""

    @property
    def pinned(self) -> bool:
        """It is one thing that stays where it is: a footnote mark, or text that must not be translated."""
        return self.start == self.end


class Replacement(NamedTuple):
    """The translation of an `Original`. It has as many `OPAQUE` characters as that has."""

    text: str
    order: tuple[int, ...] = ()
    """Which of the original's each of them is, counted from 0."""
    cuts: tuple[int, ...] = ()
    """Where each slot but the first starts in `text`. Without them, one slot takes it all."""


@dataclass(frozen=True, slots=True)
class Original:
    """A segment to be translated. `OPAQUE` stands for each thing in it that must be kept."""

    file_text: str
    slots: list[Slot]
    kept: list[str]
    """Each such thing as the file spells it, or "" if it is pinned."""

    @property
    def text(self) -> str:
        return "".join(slot.text for slot in self.slots)

    @property
    def starts(self) -> list[int]:
        """Where each slot starts in `text`."""
        return list(accumulate((len(slot.text) for slot in self.slots[:-1]), initial=0))

    @classmethod
    def of(cls, passage: Passage, *, keep_rows: bool = False) -> "Original":
        """Wrapped prose is unwrapped, unless its rows matter, as they do in a cue."""
        text, keep_rows = passage.origin.text, keep_rows or passage.segment.time is not None
        slots: list[Slot] = []
        kept: list[str] = []
        after_break = False
        for run in passage.runs:
            last, pinned = slots[-1] if slots else None, run.start == run.end
            if run.kind is Kind.BREAK or (pinned and run.text.isspace()):
                if last:
                    slots[-1], after_break = replace(last, text=last.text + " " * len(run.text)), True
                continue
            if pinned:
                if not (last and last.pinned and not after_break):
                    slots.append(Slot(OPAQUE, after_break=after_break))
                    kept.append("")
            else:
                kept += [text[run.start : run.end]] * run.text.count(OPAQUE)
                if last and not last.pinned and _joins(text[last.end : run.start], keep_rows):
                    slots[-1] = replace(last, text=last.text + run.text, end=run.end)
                else:
                    slots.append(Slot(run.text, run.start, run.end, run.escape, after_break))
            after_break = False
        return cls(text, slots, kept)


def _joins(markup: str, keep_rows: bool) -> bool:
    is_hard_break = markup.startswith(("  ", "\\"))  # in Markdown
    return bool(
        _MEANINGLESS.fullmatch(markup) or (ROW_END.fullmatch(markup) and not keep_rows and not is_hard_break)
    )
