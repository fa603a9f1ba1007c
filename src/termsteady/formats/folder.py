"""Which files of a folder make up the document, and in what order."""

import re
from collections.abc import Container
from pathlib import Path

from termsteady.errors import TermsteadyError

_DIGITS = {**{digit: value for value, digit in enumerate("〇一二三四五六七八九")}, "零": 0, "两": 2, "兩": 2}
_UNITS = {"十": 10, "百": 100, "千": 1000}
_NUMBER = re.compile(rf"(\d+|[{''.join([*_DIGITS, *_UNITS])}]+)")
# Hidden files, Word's lock files, and what macOS adds to an archive.
_CLUTTER = (".", "~$", "__MACOSX")


def listed(folder: Path, suffixes: Container[str]) -> tuple[list[Path], list[Path]]:
    """The documents in natural order, and the other files. Where no suffix is known, all are documents."""
    names = sorted((path.relative_to(folder) for path in folder.rglob("*") if path.is_file()), key=_natural)
    paths = [folder / name for name in names if not any(part.startswith(_CLUTTER) for part in name.parts)]
    if not paths:
        raise TermsteadyError(f"The folder {folder} holds no files. Check the name.")
    known = [path for path in paths if path.suffix.lower() in suffixes]
    return (known, [path for path in paths if path.suffix.lower() not in suffixes]) if known else (paths, [])


def _natural(name: Path) -> tuple[list[list[str | int]], Path]:
    """Puts ch2 before ch10, ch1 before ch1-2, and 第九章 before 第十章."""
    parts = [_NUMBER.split(part.casefold()) for part in name.parts]
    if not name.suffix[1:].isdecimal():
        parts[-1] = _NUMBER.split(name.stem.casefold())
    return [[_value(piece) if i % 2 else piece for i, piece in enumerate(part)] for part in parts], name


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    total = digits = 0
    for character in number:
        if character in _UNITS:
            total, digits = total + (digits or 1) * _UNITS[character], 0
        else:
            digits = digits * 10 + _DIGITS[character]
    return total + digits
