"""The chains of Zhang et al. (2023), one for each repeated source word, and how translations render them.

They are plainer than the repairer's terms on purpose: a score must not move when the repairer improves.
"""

import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from termsteady.align.awesome import Pairs, Words, link_each
from termsteady.align.encoder import Encoder
from termsteady.align.words import link_words
from termsteady.languages import Language
from termsteady.metrics.corpus import Corpus
from termsteady.metrics.options import PAPER_ENCODER, PAPER_LAYER, ScoreOptions
from termsteady.report.progress import tracked
from termsteady.settings import DEFAULT_ENCODER, DEFAULT_LAYER

Place = tuple[int, int]
"""A mention's segment, and its word in that segment."""


class Rendering(NamedTuple):
    key: str
    """Its comparable form, never empty."""
    start: int
    end: int


def word_chains(source: Sequence[Words], segments: range, language: Language) -> list[list[Place]]:
    """The places of each content word that occurs at least twice in these segments."""
    key = functools.cache(language.key)
    places = defaultdict(list)
    for segment in segments:
        for index, word in enumerate(source[segment]):
            places[key(word)].append((segment, index))
    return [chain for stem, chain in places.items() if stem and len(chain) > 1]


def chosen_encoder(options: ScoreOptions) -> tuple[str, int]:
    paper = options.aligner == "paper"
    model, layer = (PAPER_ENCODER, PAPER_LAYER) if paper else (DEFAULT_ENCODER, DEFAULT_LAYER)
    return options.encoder or model, layer if options.layer is None else options.layer


def find_renderings(
    corpus: Corpus,
    source: Sequence[Words],
    mentions: Collection[Place],
    texts: Sequence[Sequence[str]],
    options: ScoreOptions,
) -> list[dict[Place, Rendering]]:
    """For each of `texts`, the mentions that it renders. A line that several share is aligned once."""
    found: list[dict[Place, Rendering]] = [{} for _ in texts]
    if not (segments := sorted({segment for segment, _ in mentions})):
        return found
    language = corpus.target_rules
    key = functools.cache(language.key)
    lines = [list(dict.fromkeys(text[segment] for text in texts)) for segment in segments]
    targets = [language.words(row) for row in lines]
    sources = [source[segment] for segment in segments]
    encoder = Encoder(*chosen_encoder(options))
    if options.aligner == "paper":
        links = link_each(encoder, sources, targets)
    else:
        links = _fast_links(encoder, sources, targets, corpus)

    for row, pairs_of in enumerate(tracked(links, len(segments), "Aligning")):
        segment = segments[row]
        for line, words, pairs in zip(lines[row], targets[row], pairs_of, strict=True):
            linked = defaultdict(list)
            for i, j in pairs:
                if (segment, i) in mentions:
                    linked[segment, i].append(j)
            rendered = {
                place: rendering
                for place, indices in linked.items()
                if (rendering := rendering_of(indices, words, key, language.spaced))
            }
            for text, renderings in zip(texts, found, strict=True):
                if text[segment] == line:
                    renderings |= rendered
    return found


def rendering_of(
    linked: Sequence[int], words: Words, key: Callable[[str], str], spaced: bool
) -> Rendering | None:
    """The longest unbroken run of the linked words that has a content word; of equals, the first."""
    runs: list[list[int]] = []
    for index in sorted(linked):
        if runs and runs[-1][-1] == index - 1:
            runs[-1].append(index)
        else:
            runs.append([index])
    for run in sorted(runs, key=len, reverse=True):
        # Without spaces, the splitter may cut one string in several ways.
        if stems := (" " * spaced).join(filter(None, (key(words[index]) for index in run))):
            return Rendering(stems, run[0], run[-1] + 1)
    return None


def _fast_links(
    encoder: Encoder, sources: Sequence[Words], targets: Sequence[Sequence[Words]], corpus: Corpus
) -> Iterator[list[Pairs]]:
    """The repairer's links, in the shape that `link_each` gives."""
    repeated = [source for source, row in zip(sources, targets, strict=True) for _ in row]
    flat = [words for row in targets for words in row]
    blocks = link_words(encoder, repeated, flat, corpus.source_rules, corpus.target_rules)
    block, first = next(blocks, None), 0
    for row in targets:
        pairs: list[Pairs] = [[] for _ in row]
        while block and block.segment < first + len(row):
            pairs[block.segment - first] += block.pairs()
            block = next(blocks, None)
        first += len(row)
        yield pairs
