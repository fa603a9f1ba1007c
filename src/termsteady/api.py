"""`check` and `repair`, for files and for lists of strings."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from termsteady import glossary
from termsteady.align.encoder import load_encoder
from termsteady.consistency.findings import Note, Result
from termsteady.consistency.pipeline import examine
from termsteady.consistency.trained import RepairModel
from termsteady.document import Edit, Segment
from termsteady.errors import TermsteadyError
from termsteady.extras import from_extra
from termsteady.files import refuse_overwrite, write_atomically
from termsteady.inputs import Inputs, read_ids, read_inputs
from termsteady.report import review
from termsteady.report.progress import tracked
from termsteady.settings import Options, StrPath

_DEFAULTS = Options()


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A book is millions of small objects that all stay in use. Looking for garbage in them is wasted."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def check(source: StrPath, translation: StrPath | None = None, options: Options = _DEFAULTS) -> Result:
    """Finds the drift in a file or a folder. A bilingual file needs no `translation`."""
    return _run(Path(source), _path(translation), None, options)


def repair(
    source: StrPath, translation: StrPath | None = None, options: Options = _DEFAULTS, *, output: StrPath
) -> Result:
    """Does what `check` does, and writes the translation with the edits to `output`."""
    return _run(Path(source), _path(translation), Path(output), options)


def check_lines(source: Sequence[str], translation: Sequence[str], options: Options = _DEFAULTS) -> Result:
    """`check` for plain prose in memory. `Result.repaired` has the lines with the edits."""
    if isinstance(source, str) or isinstance(translation, str):
        raise TermsteadyError("check_lines takes two lists of lines. Split each text with str.splitlines.")
    refuse_overwriting_inputs(options, [], [])
    ours, theirs = (
        [Segment(text, f"line {n}") for n, text in enumerate(side, 1)] for side in (source, translation)
    )
    inputs = Inputs.of(ours, theirs, (options.source_language, options.target_language))
    return examine_inputs(inputs, "the source", options, lambda edit: True, lambda result: None)


@_without_collecting()
def _run(source: Path, translation: Path | None, output: Path | None, options: Options) -> Result:
    refuse_overwriting_inputs(options, [output], [source, translation])
    languages = (options.source_language, options.target_language)
    inputs, file, skipped = read_inputs(source, translation, languages, options.encoding)

    def finish(result: Result) -> None:
        if skipped:
            names = ", ".join(map(str, skipped[:5])) + (
                f" and {len(skipped) - 5} more" if skipped[5:] else ""
            )
            result.notes.append(
                Note("skipped", f"Not in a known format, so neither read nor copied: {names}")
            )
        if output:
            file.write(result.edits, output)

    return examine_inputs(inputs, source.name, options, file.editable, finish)


@_without_collecting()
def examine_inputs(
    inputs: Inputs,
    title: str,
    options: Options,
    editable: Callable[[Edit], bool],
    finish: Callable[[Result], None],
) -> Result:
    # Every small file is read first: a slip in one should not cost the user the long part.
    codes = (inputs.source_language.code, inputs.target_language.code)
    ids = read_ids(Path(options.docs), title, len(inputs.source), options.encoding) if options.docs else None
    entries = glossary.read(Path(options.glossary), codes, options.encoding) if options.glossary else []
    if options.save_glossary:
        glossary.require_savable(Path(options.save_glossary), codes, options.encoding)

    model = _load_model(Path(options.model), codes) if options.model else None

    encoder = load_encoder(options.encoder, options.layer, options.cache)
    result = examine(inputs.paired(encoder, ids), encoder, entries, options, editable, tracked, model)
    finish(result)
    if options.report:
        write_atomically(Path(options.report), review.render(result, entries, title).encode())
    if options.save_glossary:
        # A finding too doubtful to edit goes in undecided: as a rendering it would be enforced next time.
        proposals = [
            glossary.Entry(f.term, f.choice)
            if f.confidence >= options.edit_above or not f.confidence
            else glossary.Entry(f.term, note=" or ".join(rendering.text for rendering in f.renderings))
            for f in (*result.findings, *result.steady)
        ]
        glossary.save(Path(options.save_glossary), proposals, entries, codes, options.encoding)
    return result


def _load_model(folder: Path, languages: tuple[str, str]) -> RepairModel:
    with from_extra("train", "--model"):
        from termsteady.neural.repairer import load

    model = load(folder)
    model.require_languages(*languages)
    return model


def refuse_overwriting_inputs(
    options: Options, outputs: list[Path | None], inputs: list[Path | None]
) -> None:
    outputs, inputs = [*outputs, _path(options.report)], [*inputs, _path(options.docs)]
    refuse_overwrite(filter(None, outputs), filter(None, [*inputs, _path(options.glossary)]))
    # Saving only ever adds to a glossary, so it may be the one that is read.
    refuse_overwrite(filter(None, [*outputs, _path(options.save_glossary)]), filter(None, inputs))


def _path(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path)
