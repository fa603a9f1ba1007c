"""Reading a glossary file, and saving to one.

Saving only ever adds terms. A row that was proposed and then edited, or read and approved, looks like
any other, so every row in a file counts as the user's decision.
"""

import logging
from collections.abc import Iterable, Sized
from pathlib import Path

from termsteady.errors import TermsteadyError
from termsteady.files import read_bytes, write_atomically
from termsteady.glossary import delimited, tbx, xlsx
from termsteady.glossary.entry import Entry, key, merged

_TEXT = (".csv", ".tsv", ".tab", ".txt")
_TBX = (".tbx", ".xml")
_XLSX = (".xlsx", ".xlsm")

_log = logging.getLogger(__name__)


def read(path: Path, languages: tuple[str, str], encoding: str | None = None) -> list[Entry]:
    """One entry for each term that the file decides. `encoding` serves a file that is not Unicode."""
    suffix = path.suffix.lower()
    if suffix not in _TEXT + _TBX + _XLSX:
        raise TermsteadyError(
            f"{path} is not a kind of glossary that is read. Save it as CSV, TSV, XLSX or TBX."
        )
    data = read_bytes(path)
    if suffix in _XLSX:
        listed = xlsx.listed(data, path, languages)
    else:
        listed = _parsed(data, path, languages, encoding).listed
    # In a termbase, a word with two meanings has two entries, and either rendering is right.
    entries = merged(listed, str(path), synonyms=suffix in _TBX)
    decided = {key(entry.term) for entry in entries}
    if undecided := [(entry.term, place) for entry, place in listed if key(entry.term) not in decided]:
        (term, place), more = undecided[0], _more(undecided)
        _log.warning("%s, %s: %r has no rendering and is skipped%s.", path, place, term, more)
    return entries


def require_savable(path: Path, languages: tuple[str, str], encoding: str | None = None) -> None:
    """Raises now, before any long work, what `save` would raise about the file's name or contents."""
    merged(_destination(path, languages, encoding).listed, str(path), synonyms=True)


def save(
    path: Path,
    proposals: Iterable[Entry],
    decisions: Iterable[Entry],
    languages: tuple[str, str],
    encoding: str | None = None,
) -> None:
    """Adds the decisions, then the proposals, whose terms the file lacks. Of two alike, the first wins."""
    file = _destination(path, languages, encoding)
    held = {key(entry.term): entry for entry in merged(file.listed, str(path), synonyms=True)}
    terms = {key(entry.term) for entry, _ in file.listed}
    added, overruled = [], []
    for entry in decisions:
        if (term := key(entry.term)) not in terms:
            terms.add(term)
            added.append(held.setdefault(term, entry))
        elif held.get(term) != entry:
            overruled.append(entry.term)
    # A proposal for "Power cord" must not compete with what the user decided for "power cord".
    folded = {term.casefold() for term in terms}
    for entry in proposals:
        if (term := key(entry.term)) and term not in terms and term.casefold() not in folded:
            terms.add(term)
            added.append(entry)
    if added:
        write_atomically(path, file.extended(added))
    elif not _has_contents(path):
        write_atomically(path, _blank(path, languages))
    if overruled:
        _log.warning(
            "%s keeps its own entry for %r%s, which differs from the glossary that was applied. "
            "Change it there, or save to the glossary that you apply.",
            *(path, overruled[0], _more(overruled)),
        )


def _destination(
    path: Path, languages: tuple[str, str], encoding: str | None
) -> delimited.Delimited | tbx.Termbase:
    if path.suffix.lower() not in _TEXT + _TBX:
        raise TermsteadyError(f"Cannot save a glossary as {path}. End its name in .csv, .tsv or .tbx.")
    if _has_contents(path):
        return _parsed(read_bytes(path), path, languages, encoding)
    return _parsed(_blank(path, languages), path, languages, None)


def _has_contents(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _blank(path: Path, languages: tuple[str, str]) -> bytes:
    suffix = path.suffix.lower()
    return tbx.blank(languages[0]) if suffix in _TBX else delimited.blank("," if suffix == ".csv" else "\t")


def _parsed(
    data: bytes, path: Path, languages: tuple[str, str], encoding: str | None
) -> delimited.Delimited | tbx.Termbase:
    kind = tbx.Termbase if path.suffix.lower() in _TBX else delimited.Delimited
    return kind(data, str(path), languages, encoding)


def _more(items: Sized) -> str:
    return f" (and {len(items) - 1} more)" if len(items) > 1 else ""
