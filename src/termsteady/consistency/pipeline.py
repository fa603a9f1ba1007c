"""Paired segments in, findings out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

from termsteady.align.beads import Bead
from termsteady.align.encoder import Encoder
from termsteady.consistency.choose import choose
from termsteady.consistency.enforce import enforce
from termsteady.consistency.faults import Fault, silence_faults
from termsteady.consistency.findings import Note, Result
from termsteady.consistency.following import follow
from termsteady.consistency.linked import Linked
from termsteady.consistency.linking import Progress, read_all, read_doubtful
from termsteady.consistency.outcome import Reporter
from termsteady.consistency.passages import Passages, passages
from termsteady.consistency.selection import Lookup, chains_to_check
from termsteady.consistency.trained import RepairModel, choose_paths, rewrite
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
    model: RepairModel | None = None,
) -> Result:
    exhaustive = options.exhaustive or model is not None
    languages = bitext.source_language, bitext.target_language
    lookup = Lookup(glossary, bitext.source_language)
    sides, documents, unvarying = [], [], []
    for _, beads in bitext.documents:
        source, target = passages(bitext.source, bitext.target, beads, languages, encoder)
        sides.append((source, target))
        chains = chains_to_check(source.text, lookup, everyday=model is not None)
        if not exhaustive:
            chains, others = follow(chains, source.text, target.text)
            if options.lists_steady:
                unvarying.append(Linked(source.text, target.text, others))
        documents.append(Linked(source.text, target.text, chains))

    result = Result(
        bitext.source, bitext.target, (bitext.source_language.code, bitext.target_language.code), [], [], []
    )
    (read_all if exhaustive else read_doubtful)(documents, encoder, progress)
    # These can only be proposed for a glossary. They are read apart, so that asking for them changes no edit.
    read_doubtful(unvarying, encoder, progress)
    for (name, beads), (source, target), linked, rest in zip_longest(
        bitext.documents, sides, documents, unvarying
    ):
        faults = silence_faults(linked)
        reporter = Reporter(name, source, target, options, editable)
        if model and options.rewrite:
            result.rewrites.extend(filter(None, map(reporter.placed, rewrite(linked, model))))
            verdicts = []
        else:
            verdicts = choose_paths(linked, model) if model else choose(linked)
        outcome = reporter.outcome([*verdicts, *enforce(linked)])
        result.findings.extend(outcome.findings)
        result.steady.extend(outcome.steady)
        if rest:
            result.steady.extend(reporter.outcome([v for v in choose(rest) if not v.variants]).steady)
        result.notes.extend(
            [*_gaps(bitext, beads), *(_note(fault, source) for fault in faults), *outcome.notes]
        )
    result.findings.sort(key=lambda finding: (-round(finding.confidence, 2), -len(finding.edits)))
    return result


def _note(fault: Fault, source: Passages) -> Note:
    words = _opening(source.text.surface(*fault.source))
    return Note(fault.kind, f"The source at {source.describe(fault.source)} {_FAULTS[fault.kind]}: {words}")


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
