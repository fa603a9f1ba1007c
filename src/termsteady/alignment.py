"""`align words` and `align sentences`."""

from pathlib import Path
from typing import NamedTuple

from termsteady.align.encoder import load_encoder
from termsteady.align.pairing import Bead
from termsteady.align.words import link_words
from termsteady.errors import TermsteadyError
from termsteady.files import read_lines
from termsteady.inputs import read_inputs
from termsteady.languages.detect import given_or_detected
from termsteady.report.progress import tracked
from termsteady.settings import Options, StrPath

_DEFAULTS = Options()


class WordAlignment(NamedTuple):
    source: list[str]
    target: list[str]
    links: list[tuple[int, int]]


def align_words(
    source: StrPath, translation: StrPath, options: Options = _DEFAULTS, *, tokenized: bool = False
) -> list[WordAlignment]:
    """The words and links of each pair of lines. With `tokenized`, the words are what spaces separate."""
    sides = [read_lines(Path(path), options.encoding) for path in (source, translation)]
    if len(sides[0]) != len(sides[1]):
        raise TermsteadyError(
            f"{source} has {len(sides[0])} lines, but {translation} has {len(sides[1])}. "
            "Words are linked line by line: pair the lines first with `termsteady align sentences`."
        )
    languages = [*map(given_or_detected, (options.source_language, options.target_language), sides)]
    ours, theirs = (
        [line.split() for line in lines] if tokenized else language.words(lines)
        for language, lines in zip(languages, sides, strict=True)
    )
    alignments = [WordAlignment(*words, []) for words in zip(ours, theirs, strict=True)]
    blocks = link_words(load_encoder(options.encoder, options.layer), ours, theirs, *languages)
    for block in tracked(blocks, len(ours), "Linking words"):
        alignments[block.segment].links.extend(block.pairs())
    return alignments


def align_sentences(source: StrPath, translation: StrPath, options: Options = _DEFAULTS) -> list[Bead]:
    """Which segments, counted from 0, translate which. Blank ones are in no bead."""
    languages = (options.source_language, options.target_language)
    inputs, *_ = read_inputs(Path(source), Path(translation), languages, options.encoding)
    return inputs.beads(load_encoder(options.encoder, options.layer, options.cache))
