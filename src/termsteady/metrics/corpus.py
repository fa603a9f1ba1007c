"""The texts that a score is about, line for line, and how they are read from files."""

import functools
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from termsteady.document import document_ranges
from termsteady.errors import TermsteadyError
from termsteady.files import decode, empty_error, line_spans, read_bytes
from termsteady.metrics.wmt import Key, Role, is_test_set, place, read_versions

if TYPE_CHECKING:
    from termsteady.languages import Language

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    """Translations by name, with their references and source. All have one string for each segment."""

    translations: Mapping[str, Sequence[str]]
    references: Sequence[Sequence[str]] = ()
    source: Sequence[str] | None = None
    document_ids: Sequence[str] | None = None
    """One for each segment. Without them all is one document."""
    source_language: str | None = None
    target_language: str | None = None
    """Both are ISO 639-1 codes, and are detected when left out."""
    files: Sequence[Path] = field(default=(), compare=False)
    """What it was read from, which no output may overwrite."""

    def __post_init__(self) -> None:
        if not self.translations:
            raise TermsteadyError("There is no translation. Give at least one.")
        texts = [
            *self.translations.items(),
            *((f"reference {number}", lines) for number, lines in enumerate(self.references, 1)),
            ("the source", self.source),
            ("the list of document ids", self.document_ids),
        ]
        for name, lines in texts:
            if isinstance(lines, str):
                raise TermsteadyError(f"Give {name} as a list of segments, not as one string.")
            if lines is not None and len(lines) != len(self):
                raise _unequal(name, len(lines), texts[0][0], len(self))
        if not len(self):
            raise TermsteadyError(f"{texts[0][0]} has no segments. Give at least one.")

    def __len__(self) -> int:
        return len(next(iter(self.translations.values())))

    @functools.cached_property
    def documents(self) -> list[tuple[str, range]]:
        return document_ranges(self.document_ids or [""] * len(self))

    # Imported late: the language tables take longer to load than BLEU takes to compute.
    @functools.cached_property
    def source_rules(self) -> "Language":
        from termsteady.languages.detect import given_or_detected

        return given_or_detected(self.source_language, self.source or ())

    @functools.cached_property
    def target_rules(self) -> "Language":
        from termsteady.languages.detect import given_or_detected

        return given_or_detected(self.target_language, self.target_sample)

    @property
    def target_sample(self) -> Sequence[str]:
        """The text to tell the target language by. A system may have answered in the wrong one."""
        return self.references[0] if self.references else next(iter(self.translations.values()))


class _Side(NamedTuple):
    name: str
    lines: list[str]
    keys: list[Key] | None = None  # of a WMT file
    language: str | None = None


def read_corpus(
    translations: Sequence[str | Path],
    references: Sequence[str | Path] = (),
    source: str | Path | None = None,
    *,
    docs: str | Path | None = None,
    source_language: str | None = None,
    target_language: str | None = None,
    encoding: str | None = None,
) -> Corpus:
    """Reads files of plain lines, WMT XML or WMT SGML, in any mixture."""
    systems = [side for path in translations for side in _read(path, "hyp", encoding, target_language)]
    humans = [side for path in references for side in _read(path, "ref", encoding, target_language)]
    sources = _read(source, "src", encoding, source_language)[:1] if source else []
    ids = [_Side(str(docs), _lines(read_bytes(Path(docs)), docs, encoding))] if docs else []
    for side in (*humans, *sources, *ids):  # a system may answer with nothing, and then scores 0
        if not any(map(str.strip, side.lines)):
            raise empty_error(Path(side.name))

    frame = _Frame([*sources, *humans, *systems, *ids], humans)
    named: dict[str, list[str]] = {}
    for side in systems:
        name = f"{side.name} ({len(named) + 1})" if side.name in named else side.name
        named[name] = frame.fit(side)
    return Corpus(
        named,
        [frame.fit(side) for side in humans],
        frame.fit(sources[0]) if sources else None,
        [line.strip() for line in frame.fit(ids[0])] if ids else [key[0] for key in frame.kept] or None,
        source_language or _declared(sources),
        target_language or _declared([*humans, *systems]),
        [Path(path) for path in (*translations, *references, source, docs) if path],
    )


def _lines(data: bytes, path: str | Path, encoding: str | None) -> list[str]:
    text = decode(data, str(path), encoding).text
    return [text[start:end] for start, end in line_spans(text)]


def _read(path: str | Path, role: Role, encoding: str | None, language: str | None) -> list[_Side]:
    data = read_bytes(Path(path))
    if not is_test_set(data):
        return [_Side(str(path), _lines(data, path, encoding))]
    versions = read_versions(data, str(path), role, encoding)
    if len(languages := {version.language for version in versions if version.language}) > 1:
        if language not in languages:
            raise TermsteadyError(
                f"{path} holds several languages: {', '.join(sorted(languages))}. "
                f"Pick one with {'--from' if role == 'src' else '--to'}."
            )
        versions = [version for version in versions if version.language == language]
    return [
        _Side(
            f"{path}:{version.author}" if len(versions) > 1 else str(path),
            list(version.segments.values()),
            list(version.segments),
            version.language,
        )
        for version in versions
    ]


def _declared(sides: list[_Side]) -> str | None:
    """Older files name their languages in words, which are left to detection."""
    codes = (re.fullmatch(r"(?!jp|cn)[a-z]{2}([-_]\w+)*", side.language or "") for side in sides)
    return next((code[0] for code in codes if code), None)


class _Frame:
    """The segments to be scored. WMT files are matched by their ids, and plain files by position."""

    def __init__(self, sides: list[_Side], references: list[_Side]) -> None:
        self._sides = sides
        self._whole = max((side for side in sides if side.keys), key=lambda s: len(s.lines), default=None)
        self._all = (self._whole and self._whole.keys) or []
        # Test suites come without references. A document that lacks only some segments is an error.
        covered = [{key[0] for key in side.keys} for side in references if side.keys]
        self.kept = [key for key in self._all if all(key[0] in documents for documents in covered)]
        if self._whole and not self.kept:
            raise TermsteadyError(
                f"No document of {self._whole.name} is in every reference "
                f"({', '.join(side.name for side in references)}). Check that they are one test set."
            )
        if left_out := {key[0] for key in self._all} - {key[0] for key in self.kept}:
            _log.warning(
                f"Left out {len(left_out)} of the documents, such as {min(left_out)!r}, "
                "because a reference lacks them."
            )

    def fit(self, side: _Side) -> list[str]:
        if not self._whole:
            if len(side.lines) != len((first := self._sides[0]).lines):
                raise _unequal(side.name, len(side.lines), first.name, len(first.lines))
            return side.lines
        keys = side.keys or (self.kept if len(side.lines) == len(self.kept) else self._all)
        if len(keys) != len(side.lines):
            raise _unequal(side.name, len(side.lines), self._whole.name, len(keys))
        lines = dict(zip(keys, side.lines, strict=True))
        if missing := next((key for key in self.kept if key not in lines), None):
            raise TermsteadyError(
                f"{side.name} ({len(lines)} segments) lacks {place(missing)}, which {self._whole.name} "
                f"({len(self._all)} segments) has. Check that they are one test set."
            )
        return [lines[key] for key in self.kept]


def _unequal(name: str, count: int, other: str, other_count: int) -> TermsteadyError:
    return TermsteadyError(
        f"{name} has {count} line{'s' * (count != 1)}, but {other} has {other_count}. "
        "Each needs one line for every segment, a blank one if it has no text."
    )
