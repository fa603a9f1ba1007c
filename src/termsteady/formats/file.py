"""A file or a folder of files as segments, and the way back."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from importlib import import_module
from itertools import accumulate, pairwise
from pathlib import Path

from termsteady.document import Edit, Segment
from termsteady.errors import TermsteadyError
from termsteady.files import (
    Decoded,
    empty_error,
    read_bytes,
    refuse_overwrite,
    write_atomically,
    write_folder_atomically,
)
from termsteady.formats.folder import listed
from termsteady.formats.headers import in_unicode
from termsteady.formats.part import Changes, Input, Languages, Part, language_of
from termsteady.formats.patches import patches_for
from termsteady.formats.replacing import filled, replaced
from termsteady.formats.runs import Patch
from termsteady.formats.slots import Original, Replacement

# Module names, so that a run imports only the formats that it meets.
_READERS = {
    suffix: module
    for module, suffixes in {
        "plain": ".txt .text",
        "markdown": ".md .markdown",
        "html": ".html .htm .xhtml",
        "epub": ".epub",
        "docx": ".docx",
        "cues": ".srt .vtt",
        "ass": ".ass .ssa",
        "xliff": ".xlf .xliff .sdlxliff .mqxliff",
        "tmx": ".tmx",
        "po": ".po .pot",
    }.items()
    for suffix in suffixes.split()
}


class File:
    """The segments of a file or a folder. Made by `read`."""

    def __init__(self, path: Path, parts: list[tuple[Input, Part]], skipped: list[Path]) -> None:
        self.path = path
        self.skipped = skipped
        """Files of a folder that are not documents, such as pictures: neither read nor copied."""
        self._parts = parts
        self._passages = [passage for _, part in parts for passage in part.passages]
        self.segments: list[Segment] = []
        """For a bilingual file, the target side."""
        sources: list[Segment] = []
        for given, part in parts:
            self.segments += self._placed(given, [passage.segment for passage in part.passages])
            sources += self._placed(given, part.sources or [])
        first = parts[0][1]
        self.sources: list[Segment] | None = None if first.sources is None else sources
        """Of a bilingual file only: the source of each segment."""
        self.languages: Languages = first.languages
        """As a bilingual file declares them, such as ("en-US", "zh-CN")."""
        ends = accumulate((len(part.passages) for _, part in parts), initial=0)
        self.parts: list[range] = [range(start, end) for start, end in pairwise(ends)]
        """The segment indices of each file."""

    def _placed(self, given: Input, segments: list[Segment]) -> list[Segment]:
        if given.path == self.path:
            return segments
        name = given.path.relative_to(self.path).as_posix()
        return [replace(segment, place=f"{name}, {segment.place}") for segment in segments]

    def editable(self, edit: Edit) -> bool:
        """Whether the edit can be made without harm to markup, locked text or anything else."""
        return patches_for(self._passages[edit.segment], edit) is not None

    def write(self, edits: Iterable[Edit], output: Path) -> None:
        """Writes a copy with the edits, which must be editable and not overlap. On failure, nothing."""
        patches: dict[Decoded, list[Patch]] = defaultdict(list)
        for edit in sorted(edits):
            passage = self._passages[edit.segment]
            if (found := patches_for(passage, edit)) is None:
                raise ValueError(f"{edit} of {self.path} is not editable.")
            if found:
                patches[passage.origin] += found
        changes = []
        for _, part in self._parts:
            origins = {passage.origin for passage in part.passages if passage.origin in patches}
            changes.append({origin: patches[origin] for origin in origins})
        self._write(changes, output)

    @cached_property
    def originals(self) -> dict[int, Original]:
        """What there is to translate, by segment: in a bilingual file, the sources that have no target."""
        found: dict[int, Original] = {}
        for (_, part), indices in zip(self._parts, self.parts, strict=True):
            if part.sources is None:
                found |= {i: Original.of(self._passages[i]) for i in indices}
            else:
                found |= {indices[i]: Original.of(b.source, keep_rows=True) for i, b in part.blanks.items()}
        return found

    def write_translation(self, replacements: Mapping[int, Replacement], language: str, output: Path) -> None:
        """Writes a copy in which these originals are replaced, or in a bilingual file, given as targets."""
        changes = []
        for (given, part), indices in zip(self._parts, self.parts, strict=True):
            own = {
                i - indices.start: replaced(self.originals[i], replacements[i])
                for i in indices
                if i in replacements
            }
            patches: dict[Decoded, list[Patch]] = defaultdict(list)
            if part.blanks:
                patches[part.passages[0].origin] += filled(part.blanks, own)
            else:
                for index, found in own.items():
                    patches[part.passages[index].origin] += found
            for origin, place in part.language_places:
                patches[origin].append(place._replace(text=place.text.format(language)))
            # EPUB and DOCX allow only Unicode, so members of an archive stay as they are.
            changes.append(
                dict(in_unicode(*item) if item[0].data is given.data else item for item in patches.items())
            )
        self._write(changes, output)

    def _write(self, changes: Iterable[Changes], output: Path) -> None:
        refuse_overwrite([output], [self.path])
        contents = {
            given.path.relative_to(self.path): part.pack(own) if own else given.data
            for (given, part), own in zip(self._parts, changes, strict=True)
        }
        if Path() in contents:
            write_atomically(output, contents[Path()])
        else:
            write_folder_atomically(output, contents)


def read(
    path: Path,
    encoding: str | None = None,
    *,
    languages: Languages = (None, None),
    to_translate: bool = False,
) -> File:
    """Reads a file, or a folder as one document.

    `encoding` is for files that are not Unicode. `languages` picks two of a TMX file's languages, and
    with `to_translate` the second may be one that it does not hold yet.
    """
    # Path.is_dir raises on a path that may not be read, which read_bytes explains better.
    paths, skipped = listed(path, _READERS) if os.path.isdir(path) else ([path], [])  # noqa: PTH112
    parts = []
    for member in paths:
        given = Input(member, read_bytes(member), encoding, languages, to_translate)
        module = import_module(f"termsteady.formats.{_READERS.get(member.suffix.lower(), 'plain')}")
        part: Part = module.read(given)
        parts.append((given, part))
        if _kind(part) != _kind(parts[0][1]):
            raise TermsteadyError(
                f"{member} ({_kind(part)}) and {paths[0]} ({_kind(parts[0][1])}) are not one document. "
                "Put them in separate folders."
            )
    file = File(path, parts, skipped)
    # A job that nobody has translated yet is not empty, nor are cues that show only pictures.
    if not any(segment.text.strip() or segment.time for segment in [*file.segments, *(file.sources or [])]):
        raise empty_error(path)
    return file


def _kind(part: Part) -> str:
    if part.sources is None:
        return "one language"
    return " to ".join(language_of(tag or "unknown") for tag in part.languages)
