"""Rows of cells as entries, whether they come from CSV, TSV or XLSX."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from termsteady.errors import TermsteadyError
from termsteady.glossary.cells import COLUMNS, text_of, variants_of
from termsteady.glossary.entry import Entry, Listed, tidy
from termsteady.glossary.header import Header, header_of, is_half_header, writes_latin

TOP = 20
"""A header is looked for in this many filled rows, since titles and remarks may come before it."""

_YES = {
    "yes",
    "y",
    "x",
    "true",
    "1",
    "leave",
    "✓",
    "✔",
    "是",
    "はい",
    "ja",
    "wahr",
    "oui",
    "vrai",
    "sí",
    "да",
}
_NO = {"", "no", "n", "false", "0", "-", "否", "いいえ", "nein", "falsch", "non", "faux", "нет"}
_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|N/A|REF!|VALUE!|DIV/0!|NUM!|ERROR!|WERT!|NOM\?)")
_COMMENT = re.compile(r"\s*#(\s|$)")
_NOT_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_HEADER_ADVICE = 'Put "term" and "rendering" above the two columns.'

_log = logging.getLogger(__name__)


class Converted(str):
    """A cell that a spreadsheet has turned into something else, such as a date."""


class Row(NamedTuple):
    place: str
    """As a spreadsheet counts: "row 4"."""
    cells: Sequence[str]


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    header: Header
    header_row: Row | None
    rows: list[Row]
    """The filled rows below the header."""
    titles: Sequence[Row] = ()
    """The filled rows above it."""

    @classmethod
    def of(cls, rows: Sequence[Row], languages: tuple[str, str], name: str) -> "Table":
        rows = [row for row in rows if any(map(str.strip, row.cells)) and not _COMMENT.match(row.cells[0])]
        for index, row in enumerate(rows[:TOP]):
            if header := header_of(row.cells, languages, f"{name}, {row.place}"):
                return cls(name, header, row, rows[index + 1 :], rows[:index])
        # A table need not start in column A.
        left = min((_filled(row)[0] for row in rows if len(_filled(row)) > 1), default=0)
        return cls(name, Header((), {"term": left, "rendering": left + 1}), None, rows)

    def listed(self, languages: tuple[str, str]) -> list[Listed]:
        if not self.header_row and self.rows:
            self._require_plain_columns(languages)
        listed = [
            Listed(entry, row.place)
            for row in self.rows
            # Glossaries that were joined end to end repeat their header.
            if row.cells != self.header.labels and (entry := self._entry(row))
        ]
        self._require_direction(listed, languages)
        self._warn_of_skipped_rows()
        return listed

    def _warn_of_skipped_rows(self) -> None:
        """Sorting a sheet with its header, or inserting a row at the top, leaves entries above the header."""
        if row := next((row for row in self.titles if len(_filled(row)) > 1), None):
            _log.warning("%s, %s: what stands above the header is not read.", self.name, row.place)

    def _require_direction(self, listed: list[Listed], languages: tuple[str, str]) -> None:
        """Swapped columns would match nothing and say nothing. Where the scripts differ, they show."""
        pairs = [(entry.term, entry.rendering) for entry, _ in listed if entry.rendering]
        scripts = [tuple(not _NOT_LATIN.search(text) for text in pair) for pair in pairs]
        source, target = map(writes_latin, languages)
        if source != target and 2 * scripts.count((target, source)) > len(scripts):
            raise self._error(
                self.header_row or self.rows[0],
                f"the terms look like {languages[1]} and the renderings like {languages[0]}. "
                f'Swap the columns, or put "{languages[1]}" and "{languages[0]}" above them.',
            )

    def _require_plain_columns(self, languages: tuple[str, str]) -> None:
        """Without a header the first two columns are term and rendering, unless they plainly are not."""
        wide = [row for row in self.rows if len(_filled(row)) > 1]
        if not wide:
            raise self._error(
                self.rows[0],
                "there is only one column. A glossary has terms in one and renderings in the next, "
                "separated by commas, semicolons or tabs.",
            )
        if is_half_header([wide[0].cells[index] for index in _filled(wide[0])], languages):
            raise self._error(
                wide[0],
                f"the header ({', '.join(filter(None, wide[0].cells))}) does not name both a column for "
                f"{languages[0]} and one for {languages[1]}. {_HEADER_ADVICE}",
            )
        for row in wide:
            if tuple(row.cells[:2]) == COLUMNS[:2]:
                raise self._error(row, "the header stands among the entries. Move it to the top.")
        numbered = [row for row in wide[1:] or wide if len(_filled(row)) > 2]
        if numbered and all(self._cell(row, "term").strip().isdigit() for row in wide[1:] or wide):
            raise self._error(numbered[0], f"the first column holds numbers, not terms. {_HEADER_ADVICE}")

    def _cell(self, row: Row, column: str) -> str:
        index = self.header.columns.get(column, len(row.cells))
        return row.cells[index] if index < len(row.cells) else ""

    def _entry(self, row: Row) -> Entry | None:
        if self.header_row and _filled(row)[-1] >= len(self.header.labels):
            raise self._error(
                row, "there are more cells than the header has. Put quotes round text that holds a separator."
            )
        term, rendering = (text_of(self._intact(row, column)) for column in ("term", "rendering"))
        variants, leave = variants_of(self._intact(row, "variants")), self._leave(row)
        if not term and (rendering or variants or leave):
            raise self._error(row, "the term is missing. Fill it in, or delete the row.")
        if variants and not (rendering or leave):
            raise self._error(row, f"{term!r} has variants but no rendering. Make one of them the rendering.")
        if rendering and term != rendering and not (term.strip("? ") and rendering.strip("? ")):
            raise self._error(
                row,
                "a cell holds only question marks, as when Excel saves plain CSV. "
                'Restore the text, and save as "CSV UTF-8" or XLSX.',
            )
        return Entry(term, rendering, variants, leave, self._note(row)) if term else None

    def _intact(self, row: Row, column: str) -> str:
        cell = self._cell(row, column)
        if isinstance(cell, Converted) or _SPREADSHEET_ERROR.fullmatch(cell):
            raise self._error(
                row,
                f"the spreadsheet has turned the {column} into {cell}. "
                "Format the cell as text and type it again.",
            )
        return cell

    def _leave(self, row: Row) -> bool:
        word = text_of(self._cell(row, "leave"))
        if word.casefold() not in _YES | _NO:
            raise self._error(row, f'the leave column holds {word!r}. Write "yes", or empty the cell.')
        return word.casefold() in _YES

    def _note(self, row: Row) -> str:
        """The user's own columns join the note, so that a glossary written from these entries has them."""
        labels, known = self.header.labels, self.header.columns.values()
        notes = [text_of(self._cell(row, "note"))]
        for index in _filled(row):
            if index not in known:
                label = tidy(labels[index]) if labels else ""
                notes.append(f"{label}: " * bool(label) + text_of(row.cells[index]))
        return "; ".join(filter(None, notes))

    def _error(self, row: Row, message: str) -> TermsteadyError:
        return TermsteadyError(f"{self.name}, {row.place}: {message}")


def _filled(row: Row) -> list[int]:
    return [index for index, cell in enumerate(row.cells) if cell.strip()]
