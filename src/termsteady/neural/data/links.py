"""Word links for training data: real lattices, and the renderings that a phrase table counts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from termsteady.align.encoder import load_encoder
from termsteady.align.words import link_words
from termsteady.consistency.chains import Guess
from termsteady.consistency.lattice import Fork, forks
from termsteady.consistency.selection import chains_to_check
from termsteady.consistency.trained import lattices
from termsteady.languages.text import Span, Text
from termsteady.metrics.renderings import rendering_of
from termsteady.neural.settings import LatticeSettings
from termsteady.settings import DEFAULT_ENCODER, DEFAULT_LAYER


def real_forks(documents: Sequence[tuple[Text, Text]], settings: LatticeSettings) -> Iterator[list[Fork]]:
    """The forks of each pair of source and draft."""
    if settings.links == "encoder":
        yield from lattices(documents, load_encoder(DEFAULT_ENCODER, DEFAULT_LAYER))
        return
    for source, draft in documents:
        spans = renderings(source, draft, settings)
        chains = [
            chain
            for chain in chains_to_check(source, everyday=True)
            if all(b - a == 1 for a, b in chain.term.spans)
        ]
        for mention in (mention for chain in chains for mention in chain.mentions):
            if span := spans.get(mention.source[0]):
                mention.take(Guess(span, draft.key(*span), 1.0))
        yield forks(chains, source, draft)


def renderings(source: Text, target: Text, settings: LatticeSettings) -> dict[int, Span]:
    """The target words of each source content word that has some."""
    linked = defaultdict(list)
    for segment, i, j in _links(source, target, settings):
        if source.content[word := source.firsts[segment] + i]:
            linked[word].append(target.firsts[segment] + j)
    # The document's keys already tell its content words, so they stand for the words themselves.
    found = {
        word: rendering_of(words, target.keys, str, target.language.spaced) for word, words in linked.items()
    }
    return {word: (rendering.start, rendering.end) for word, rendering in found.items() if rendering}


def _links(source: Text, target: Text, settings: LatticeSettings) -> Iterator[tuple[int, int, int]]:
    """Each link's segment, and its word on either side of that."""
    sources, targets = (
        [text.words(index) for index in range(len(text.segments))] for text in (source, target)
    )
    if settings.links == "diagonal":
        for segment, words in enumerate(zip(sources, targets, strict=True)):
            yield from ((segment, i, i) for i in range(min(map(len, words))))
        return
    encoder = load_encoder(DEFAULT_ENCODER, DEFAULT_LAYER)
    for links in link_words(encoder, sources, targets, source.language, target.language):
        yield from ((links.segment, i, j) for i, j in links.pairs())
