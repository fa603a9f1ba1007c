"""From the files that a user names to paired segments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from termsteady import formats
from termsteady.align.encoder import Encoder
from termsteady.align.pairing import Bead, pair
from termsteady.consistency.pipeline import Bitext
from termsteady.document import Segment, document_ranges
from termsteady.errors import TermsteadyError
from termsteady.files import read_lines
from termsteady.languages import Language
from termsteady.languages.detect import given_or_detected


@dataclass(frozen=True)
class Inputs:
    """A source and its translation, read but not yet paired."""

    source: Sequence[Segment]
    target: Sequence[Segment]
    source_language: Language
    target_language: Language
    name: str = "The source and the translation"
    parts: tuple[Sequence[range], Sequence[range]] | None = None
    bilingual: bool = False
    """The file itself pairs them."""

    @classmethod
    def of(
        cls, source: Sequence[Segment], target: Sequence[Segment], languages: Sequence[str | None]
    ) -> "Inputs":
        sides = zip(languages, (source, target), strict=True)
        ours, theirs = (given_or_detected(tag, [segment.text for segment in side]) for tag, side in sides)
        return cls(source, target, ours, theirs)

    def beads(self, encoder: Encoder) -> list[Bead]:
        if self.bilingual:
            sides = zip(self.source, self.target, strict=True)
            return [
                Bead((index,) * bool(source.text.strip()), (index,) * bool(target.text.strip()))
                for index, (source, target) in enumerate(sides)
                if source.text.strip() or target.text.strip()
            ]
        try:
            return pair(
                self.source, self.target, self.source_language, self.target_language, encoder, self.parts
            )
        except TermsteadyError as error:
            raise TermsteadyError(f"{self.name}: {error}") from error

    def paired(self, encoder: Encoder, ids: Sequence[str] | None) -> Bitext:
        """`ids` has a document id for each source segment."""
        beads = self.beads(encoder)
        documents: list[tuple[str, Sequence[Bead]]] = [("", beads)]
        if ids is not None:
            ranges = document_ranges(ids)
            number_of = [number for number, (_, rows) in enumerate(ranges) for _ in rows]
            groups, number = defaultdict(list), 0
            for bead in beads:
                number = number_of[bead.source[0]] if bead.source else number
                groups[number].append(bead)
            documents = [(ranges[number][0], group) for number, group in groups.items()]
        return Bitext(self.source, self.target, self.source_language, self.target_language, documents)


def read_inputs(
    source: Path, translation: Path | None, languages: tuple[str | None, str | None], encoding: str | None
) -> tuple[Inputs, formats.File, list[Path]]:
    """The inputs, the file that holds the translation, and the files of a folder that were passed over."""
    first = formats.read(source, encoding, languages=languages)
    if translation is None and first.sources is None:
        raise TermsteadyError(
            f"{source} holds one language. Name its translation after it, or give an XLIFF, TMX or PO file."
        )
    second = formats.read(translation, encoding, languages=languages) if translation else first
    tags = (
        languages[0] or declared_language(first.languages[0]),
        languages[1] or declared_language(second.languages[1]),
    )
    plain = Inputs.of(first.segments if first.sources is None else first.sources, second.segments, tags)
    inputs = replace(
        plain,
        name=f"{source} and {translation}",
        parts=(first.parts, second.parts),
        bilingual=first.sources is not None and first.sources == second.sources,
    )
    return inputs, second, list(dict.fromkeys(first.skipped + second.skipped))


def declared_language(tag: str | None) -> str | None:
    """A file's language tag, unless it has no two-letter code, such as "x-none" or "und"."""
    return tag[:2] if tag and tag[:2].isalpha() and not tag[2:3].isalpha() and len(tag) > 1 else None


def read_ids(path: Path, source: str, count: int, encoding: str | None) -> list[str]:
    ids = [line.strip() for line in read_lines(path, encoding)]
    while len(ids) > count and not ids[-1]:
        ids.pop()
    if len(ids) != count:
        raise TermsteadyError(
            f"{path} has {len(ids)} lines, but {source} has {count}. "
            "--docs needs one document id for each line."
        )
    for index in range(1, count):  # a blank line does not cut a document in two
        ids[index] = ids[index] or ids[index - 1]
    return ids
