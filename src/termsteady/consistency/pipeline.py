"""Paired segments in, findings out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from termsteady.align.beads import Bead
from termsteady.align.encoder import Encoder
from termsteady.consistency.choose import choose
from termsteady.consistency.enforce import enforce
from termsteady.consistency.faults import silence_faults
from termsteady.consistency.findings import Note, Result
from termsteady.consistency.guesses import Linked
from termsteady.consistency.outcome import Outcome, Reporter
from termsteady.consistency.passages import Passages
from termsteady.consistency.linking import Progress, read_links
from termsteady.consistency.selection import Lookup, chains_to_check
from termsteady.document import Edit, Segment
from termsteady.glossary.entry import Entry
from termsteady.languages import Language
from termsteady.settings import Options

_FAULTS = {
    "omitted": "may be missing from the translation",
    "untranslated": "was left untranslated",
    "looping": "has a translation that repeats itself over and over",
}


@dataclass(frozen=True)
class Bitext:
    """A source and its translation, paired."""

    source: Sequence[Segment]
    target: Sequence[Segment]
    source_language: Language
    target_language: Language
    documents: Sequence[tuple[str, Sequence[Bead]]]


def examine(
    bitext: Bitext,
    encoder: Encoder,
    glossary: Sequence[Entry],
    options: Options,
    editable: Callable[[Edit], bool],
    progress: Progress,
) -> Result:
    lookup = Lookup(glossary, bitext.source_language)
    sides, documents = [], []
    for _, beads in bitext.documents:
        paired = [bead for bead in beads if bead.source and bead.target]
        source = Passages(bitext.source, [bead.source for bead in paired], bitext.source_language)
        target = Passages(bitext.target, [bead.target for bead in paired], bitext.target_language)
        sides.append((source, target))
        documents.append(Linked(source.text, target.text, chains_to_check(source.text, lookup)))

    result = Result(
        bitext.source, bitext.target, (bitext.source_language.code, bitext.target_language.code), [], [], []
    )
    read = read_links(documents, encoder, progress)
    for (name, beads), (source, target), linked in zip(bitext.documents, sides, read, strict=True):
        outcome = conclude(linked, Reporter(name, source, target, options, editable), source)
        result.findings.extend(outcome.findings)
        result.steady.extend(outcome.steady)
        result.notes.extend([*_gaps(bitext, beads), *outcome.notes])
    result.findings.sort(key=lambda finding: (-round(finding.confidence, 2), -len(finding.edits)))
    return result


def conclude(linked: Linked, reporter: Reporter, source: Passages) -> Outcome:
    """All that follows once a document's links are read."""
    faults = silence_faults(linked)
    verdicts = choose(linked)
    outcome = reporter.outcome([*verdicts, *enforce(linked)])
    for kind, _, span in faults:
        message = (
            f"The source at {source.describe(span)} {_FAULTS[kind]}: {_opening(source.text.surface(*span))}"
        )
        outcome.notes.append(Note(kind, message))
    return outcome


def _gaps(bitext: Bitext, beads: Sequence[Bead]) -> Iterator[Note]:
    for (has_source, has_target), run in groupby(beads, lambda bead: (bool(bead.source), bool(bead.target))):
        if has_source and has_target:
            continue
        side = bitext.source if has_source else bitext.target
        segments = [side[index] for bead in run for index in bead.source + bead.target]
        if segments := [segment for segment in segments if any(map(str.isalpha, segment.text))]:
            where = " to ".join(dict.fromkeys((segments[0].place, segments[-1].place)))
            if has_source:
                yield Note(
                    "omitted", f"The source at {where} has no translation: {_opening(segments[0].text)}"
                )
            else:
                yield Note("added", f"The translation at {where} has no source: {_opening(segments[0].text)}")


def _opening(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:59]}…"
