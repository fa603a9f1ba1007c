"""`translate`, for files and for lists of strings."""

import logging
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from termsteady import formats, glossary
from termsteady.align.encoder import load_encoder
from termsteady.api import examine_inputs, refuse_overwriting_inputs
from termsteady.consistency.findings import Result
from termsteady.document import OPAQUE, Edit, Segment, document_ranges
from termsteady.errors import TermsteadyError
from termsteady.files import LINE_END
from termsteady.formats import Replacement
from termsteady.inputs import Inputs, declared_language, read_ids
from termsteady.languages import language
from termsteady.languages.detect import given_or_detected
from termsteady.languages.sentences import has_letters
from termsteady.settings import Options, StrPath
from termsteady.translate.drafting import Drafter
from termsteady.translate.engine import Engine
from termsteady.translate.engines import Tags, open_engine
from termsteady.translate.engines.trained import Trained, TrainedModel
from termsteady.translate.journal import Journal
from termsteady.translate.markup import with_cuts
from termsteady.translate.options import TranslateOptions
from termsteady.translate.placeholders import marked, unmarked

NOT_TRANSLATED = "[not translated]"

_log = logging.getLogger(__name__)
_OPTIONS, _SETTINGS = Options(), TranslateOptions()

EngineGiven = StrPath | TrainedModel | Engine | None


@dataclass(frozen=True, slots=True)
class Translation:
    lines: list[str]
    """The final text of each segment. One that failed reads `NOT_TRANSLATED`."""
    failures: dict[str, str]
    """The place of each segment that failed, and why it did."""
    repair: Result
    """What the repair found. Without one, no findings."""
    sent: int
    """How many requests this run made."""
    redone: int
    """How many pieces the engine dropped from their paragraph, and was given again alone."""


@dataclass(frozen=True)
class _Text:
    title: str
    source: Sequence[Segment]
    existing: Mapping[int, Segment]
    """Targets that a bilingual file has already. They take part in the repair, but stay as they are."""
    parts: Sequence[range]
    tags: tuple[str | None, str | None]
    """The languages that the file declares."""


def translate_file(
    source: StrPath,
    engine: EngineGiven = None,
    options: Options = _OPTIONS,
    settings: TranslateOptions = _SETTINGS,
    *,
    output: StrPath,
) -> Translation:
    """Translates a file or a folder into `options.target_language`, and writes it in its own format."""
    source, output = Path(source), Path(output)
    refuse_overwriting_inputs(options, [output], [source])
    is_stream = output.is_char_device() or output.is_fifo()
    journal = (
        Path(f"{os.path.normpath(output.absolute())}.resume") if settings.resume and not is_stream else None
    )
    refuse_overwriting_inputs(options, [output, journal], [source])
    if output.exists() and not is_stream and output.is_dir() != source.is_dir():
        raise TermsteadyError(f"Of {source} and {output}, only one is a folder. Pick another output.")
    languages = (options.source_language, options.target_language)
    if options.target_language:
        language(options.target_language)  # it will be written into markup
    file = formats.read(source, options.encoding, languages=languages, to_translate=True)
    if not (originals := file.originals):
        raise TermsteadyError(f"{source} has no empty target to fill. To mend its targets, use `repair`.")
    if file.skipped:
        _log.warning(
            f"{len(file.skipped)} file(s) in no known format, such as {file.skipped[0]}, are not copied."
        )
    segments = [
        replace(segment, text=originals[index].text) if index in originals else segment
        for index, segment in enumerate(file.sources or file.segments)
    ]
    existing = {index: segment for index, segment in enumerate(file.segments) if index not in originals}

    def write(replacements: dict[int, Replacement], tags: Tags) -> None:
        pair = language(tags[0]), language(tags[1])
        for index, original in originals.items():
            if index in replacements:
                if len(original.slots) > 1:
                    encoder = load_encoder(options.encoder, options.layer)
                    replacements[index] = with_cuts(original, replacements[index], pair, encoder)
            elif file.sources is None:  # in a bilingual file, an empty target says the same
                count = len(original.kept)
                replacements[index] = Replacement(NOT_TRANSLATED + f" {OPAQUE}" * count, tuple(range(count)))
        file.write_translation(replacements, tags[1], output)

    text = _Text(str(source), segments, existing, file.parts, file.languages)
    return _translate(text, engine, options, settings, journal, write)


def translate_lines(
    lines: Sequence[str],
    engine: EngineGiven = None,
    options: Options = _OPTIONS,
    settings: TranslateOptions = _SETTINGS,
) -> Translation:
    """The same for text in memory, which is taken as plain prose. Nothing is kept for a later run."""
    if isinstance(lines, str):
        raise TermsteadyError("translate_lines takes a list of lines. Split the text with str.splitlines.")
    refuse_overwriting_inputs(options, [], [])
    segments = [Segment(LINE_END.sub(" ", line), f"line {n}") for n, line in enumerate(lines, 1)]
    text = _Text("the source", segments, {}, [range(len(segments))], (None, None))
    return _translate(text, engine, options, settings, None, lambda replacements, tags: None)


def _translate(
    text: _Text,
    engine: EngineGiven,
    options: Options,
    settings: TranslateOptions,
    journal: Path | None,
    write: Callable[[dict[int, Replacement], Tags], None],
) -> Translation:
    # All that can fail is tried first: a slip should not show only after the engine has been paid.
    if not settings.repair and (options.report or options.save_glossary):
        raise TermsteadyError("--report and --save-glossary come from the repair. Leave out --no-repair.")
    tags = _tags(text, engine, options)
    source, target = language(tags[0]), language(tags[1])
    codes, documents = (source.code, target.code), _documents(text, options)
    entries = glossary.read(Path(options.glossary), codes, options.encoding) if options.glossary else []
    if options.save_glossary:
        glossary.require_savable(Path(options.save_glossary), codes, options.encoding)
    answers, encoder = Journal(journal), partial(load_encoder, options.encoder, options.layer)
    drafter = Drafter(_opened(engine, tags, settings), (source, target), settings, encoder, answers, entries)
    if settings.repair:
        encoder()

    draft = drafter.draft([marked(segment.text) for segment in text.source], documents)
    failures = {text.source[row].place: draft.failures[row] for row in sorted(draft.failures)}
    replacements = {}
    for row in (row for rows in documents for row in rows if row not in draft.failures):
        replacements[row], intact = unmarked(text.source[row].text, draft.texts[row], target)
        if not intact:
            _log.warning(
                f"{text.source[row].place}: the engine lost code or a placeholder. Check where it now stands."
            )
    if failures and not any(map(has_letters, (replacement.text for replacement in replacements.values()))):
        place, reason = next(iter(failures.items()))
        raise TermsteadyError(f"Nothing of {text.title} could be translated. At {place}, {reason}.")
    drafted = [
        text.existing.get(row)
        or Segment(replacements[row].text if row in replacements else "", segment.place)
        for row, segment in enumerate(text.source)
    ]

    def editable(edit: Edit) -> bool:
        touched = drafted[edit.segment].text[edit.start : edit.end] + edit.replacement
        return edit.segment in replacements and OPAQUE not in touched

    def finish(result: Result) -> None:
        repaired = result.repaired
        write({row: own._replace(text=repaired[row]) for row, own in replacements.items()}, tags)

    if settings.repair:
        inputs = Inputs(text.source, drafted, source, target, bilingual=True)
        result = examine_inputs(inputs, Path(text.title).name, options, editable, finish)
    else:
        finish(result := Result(text.source, drafted, codes, [], [], []))
    lines = [NOT_TRANSLATED if row in draft.failures else line for row, line in enumerate(result.repaired)]
    return Translation(lines, failures, result, draft.sent, draft.redone)


def _tags(text: _Text, engine: EngineGiven, options: Options) -> Tags:
    trained = engine.translator.languages if isinstance(engine, TrainedModel) else (None, None)
    declared = [declared_language(tag) for tag in text.tags]
    given = options.source_language or declared[0] or trained[0]
    source = options.source_language or given_or_detected(given, [s.text for s in text.source]).code
    if not (target := options.target_language or (declared[1] and text.tags[1]) or trained[1]):
        raise TermsteadyError(f"Name the language to translate {text.title} into, with --to.")
    if declared[1] and language(declared[1]) is not language(target):
        raise TermsteadyError(f"{text.title} is a translation into {text.tags[1]}, not {target}. Check --to.")
    if source.lower() == target.lower():
        raise TermsteadyError(
            f"{text.title} is in {target} already. Check --to, or name its language with --from."
        )
    return source.strip(), target.strip()


def _documents(text: _Text, options: Options) -> list[list[int]]:
    """The segments to translate, in stretches that no paragraph reaches out of: documents, and files."""
    count = len(text.source)
    ids = read_ids(Path(options.docs), text.title, count, options.encoding) if options.docs else [""] * count
    keys = [f"{number} {ids[row]}" for number, part in enumerate(text.parts) for row in part]
    return [[row for row in rows if row not in text.existing] for _, rows in document_ranges(keys)]


def _opened(engine: EngineGiven, tags: Tags, settings: TranslateOptions) -> Engine:
    if isinstance(engine, TrainedModel):
        return Trained(engine, tags)
    if engine is None or isinstance(engine, str | os.PathLike):
        return open_engine(os.fspath(engine) if engine else None, tags, settings)
    return engine
