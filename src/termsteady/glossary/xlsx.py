"""Excel workbooks, which are read but never written: saving one again could lose what else it holds."""

import io
import logging
import warnings
from collections.abc import Iterator
from pathlib import Path

from termsteady.errors import TermsteadyError
from termsteady.formats.archive import Archive
from termsteady.formats.part import Input
from termsteady.glossary.entry import Listed
from termsteady.glossary.table import Converted, Row, Table

_log = logging.getLogger(__name__)


def listed(data: bytes, path: Path, languages: tuple[str, str]) -> list[Listed]:
    if not data.startswith(b"PK"):
        raise TermsteadyError(
            f"{path} has a password or is not an XLSX workbook. Save it as XLSX without one, or as CSV."
        )
    Archive(Input(path, data, None, languages))  # It refuses what is damaged or unpacks past the limit.
    tables = [table for rows in _sheets(data, path) if (table := Table.of(rows, languages, str(path))).rows]
    # Beside a sheet with a header, one without is more likely instructions than terms.
    headed = any(table.header_row for table in tables)
    found = []
    for table in tables:
        if table.header_row or not headed:
            found += table.listed(languages)
        else:
            _log.warning("%s, %s: this sheet has no header and is not read.", path, table.rows[0].place)
    return found


def _sheets(data: bytes, path: Path) -> list[list[Row]]:
    from openpyxl import load_workbook

    sheets = []
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter
            for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
                if sheet.sheet_state == "visible":
                    sheet.reset_dimensions()  # Some programs state too few rows.
                    sheets.append(list(_rows(sheet.title, sheet.iter_rows(values_only=True))))
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        reason = str(error.__cause__ or error).partition("\n")[0]
        raise TermsteadyError(
            f"{path} is not a sound XLSX workbook ({reason}). Save it again, or save it as CSV."
        ) from None
    return sheets


def _rows(title: str, values: Iterator[tuple[object, ...]]) -> Iterator[Row]:
    # A workbook leaves out the empty cells at the end of a row, so a column may have no label above it.
    filled = [(number, row) for number, row in enumerate(values, 1) if any(cell is not None for cell in row)]
    rows = [(number, [*map(_text, row)]) for number, row in filled]
    width = max((index + 1 for _, cells in rows for index, cell in enumerate(cells) if cell), default=0)
    for number, cells in rows:
        yield Row(f"sheet {title}, row {number}", (cells + [""] * width)[:width])


def _text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if value is None:
        return ""
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, float):
        return f"{value:.15g}"
    return str(value) if isinstance(value, int) else Converted(f"the date or time {value}")
