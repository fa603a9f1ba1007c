"""CSV and TSV: reading them as spreadsheets save them, and adding rows in the file's own manner."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import dropwhile, islice

from termsteady.errors import TermsteadyError
from termsteady.files import LINE_END, decode
from termsteady.formats.patches import patched
from termsteady.formats.runs import Patch
from termsteady.glossary.cells import COLUMNS, cells_of
from termsteady.glossary.entry import Entry, Listed
from termsteady.glossary.table import TOP, Row, Table

_DELIMITERS = "\t;,"
_EXCEL_HINT = re.compile(r'"?sep=([^\r\n])"?[\t;,]*(?=[\r\n])', re.IGNORECASE)


def blank(delimiter: str) -> bytes:
    """Without the BOM, Excel would not take the file for UTF-8."""
    return _line(COLUMNS, delimiter, "\r\n").encode("utf-8-sig")


class Delimited:
    def __init__(self, data: bytes, name: str, languages: tuple[str, str], encoding: str | None) -> None:
        self._origin = decode(data, name, encoding)
        hint = _EXCEL_HINT.match(self._origin.text)
        self._start = hint.end() if hint else 0
        self._delimiter = hint[1] if hint else self._found_delimiter(languages)
        records = list(self._records(self._delimiter))
        self._spans = {row.place: span for row, span in records}
        self._table = Table.of([row for row, _ in records], languages, name)
        self.listed: list[Listed] = self._table.listed(languages)
        self._require_one_delimiter()

    def extended(self, entries: Sequence[Entry]) -> bytes:
        """The file with rows added at its end. The header may grow, to name a column that they need."""
        text, table = self._origin.text, self._table
        line_end = match[0] if (match := LINE_END.search(text)) else "\r\n"
        rows = [cells_of(entry) for entry in entries]
        columns = dict(table.header.columns)
        width = max(len(row.cells) for row in [table.header_row or Row("", COLUMNS[:2]), *table.rows])
        missing = [c for c in ("variants", "leave") if c not in columns and any(row[c] for row in rows)]
        columns |= {column: width + index for index, column in enumerate(missing)}

        def line(cells: dict[str, str], start: int = 0) -> str:
            placed = {index: cells[column] for column, index in columns.items()}
            return _line((placed.get(i, "") for i in range(start, width + len(missing))), self._delimiter, "")

        patches, labels = [], {column: column for column in COLUMNS}
        if missing and table.header_row:
            start, end = self._spans[table.header_row.place]
            end = start + len(text[start:end].rstrip("\r\n"))
            patches.append(Patch(end, end, self._delimiter + line(labels, len(table.header_row.cells))))
        added = [line(row) + line_end for row in rows]
        if missing and not table.header_row:
            start = next((self._spans[row.place][0] for row in self._below_titles()), len(text))
            patches.append(Patch(start, start, line(labels) + line_end))
        unended = bool(text) and text[-1] not in "\r\n"
        patches.append(Patch(len(text), len(text), line_end * unended + "".join(added)))
        return patched(self._origin, patches)

    def _records(self, delimiter: str, *, strict: bool = True) -> Iterator[tuple[Row, tuple[int, int]]]:
        """Each row, and where it lies in the text."""
        stream = io.StringIO(self._origin.text, newline="")
        start = stream.seek(self._start)
        number = 0
        try:
            reader = csv.reader(stream, delimiter=delimiter, skipinitialspace=True, strict=strict)
            for number, cells in enumerate(reader, 1):
                yield Row(f"row {number}", cells), (start, start := stream.tell())
        except csv.Error:
            raise TermsteadyError(
                f"{self._origin.name}, row {number + 1}: a cell starts with a quotation mark but ends "
                'without one. Put the whole cell in quotes and double those inside it: """Red"" Jack".'
            ) from None

    def _found_delimiter(self, languages: tuple[str, str]) -> str:
        """The one that shows a header, or else the one that splits most rows."""
        split: dict[str, list[Row]] = {}
        for delimiter in filter(self._origin.text.__contains__, _DELIMITERS):
            rows: list[Row] = []
            with suppress(TermsteadyError):  # If this is the delimiter, the full reading will say the same.
                filled = (row for row, _ in self._records(delimiter, strict=False) if any(row.cells))
                rows += islice(filled, 10 * TOP)
            table = Table.of(rows, languages, self._origin.name)
            if table.header_row:
                return delimiter
            split[delimiter] = [row for row in table.rows if len(row.cells) > 1]
        best = max(split, key=lambda delimiter: len(split[delimiter]), default=",")
        if best == ";" and split[best] and len(split[best]) == len(split.get(",", ())):
            # Quotes often settle it: they are well formed under only one of the two.
            sound = [delimiter for delimiter in ";," if self._parses(delimiter)]
            if len(sound) == 1:
                return sound[0]
            raise TermsteadyError(
                f"{self._origin.name}, {split[best][0].place}: either commas or semicolons could separate "
                'the columns. Add a first row that says "term,rendering" or "term;rendering".'
            )
        return best

    def _parses(self, delimiter: str) -> bool:
        with suppress(TermsteadyError):
            return bool(list(self._records(delimiter)))
        return False

    def _below_titles(self) -> Iterable[Row]:
        rows = self._table.rows
        return rows if self._table.header_row else dropwhile(lambda row: len(row.cells) < 2, rows)

    def _require_one_delimiter(self) -> None:
        """A row pasted in with another separator would otherwise pass for a term without a rendering."""
        for row in self._below_titles():
            if len(row.cells) == 1 and any(mark in row.cells[0].strip() for mark in _DELIMITERS + "，；"):
                raise TermsteadyError(
                    f"{self._origin.name}, {row.place}: {row.cells[0]!r} is a single cell, because this file "
                    f"separates its columns with {self._delimiter!r}. Use that here too."
                )


def _line(cells: Iterable[str], delimiter: str, line_end: str) -> str:
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter, lineterminator=line_end).writerow(cells)
    return stream.getvalue()
