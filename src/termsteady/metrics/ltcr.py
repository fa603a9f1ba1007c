"""LTCR (Lyu et al. 2021), ref-LTCR and the inconsistency statistics (Zhang et al. 2023)."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import comb

from termsteady.languages import Word
from termsteady.languages.text import Text
from termsteady.metrics.corpus import Corpus
from termsteady.metrics.counts import Counts, Figures, Measured, percent, signature
from termsteady.metrics.options import ScoreOptions
from termsteady.metrics.renderings import Place, Rendering, chosen_encoder, find_renderings, word_chains

Chain = Sequence[Place]
Rendered = Mapping[Place, Rendering]

_HISTOGRAM = ("2", "3", "4", "5", "more")


def measure(corpus: Corpus, names: Sequence[str], options: ScoreOptions) -> Iterator[tuple[str, Measured]]:
    words = [corpus.source_rules.split(line) for line in corpus.source or ()]
    source = [[word.text for word in line] for line in words]
    chains = [word_chains(source, span, corpus.source_rules) for _, span in corpus.documents]
    mentions = {place for document in chains for chain in document for place in chain}
    translations = list(corpus.translations.values())
    texts = [*translations, *(corpus.references if "ref_ltcr" in names else ())]
    rendered = find_renderings(corpus, source, mentions, texts, options)
    outputs, references = rendered[: len(translations)], rendered[len(translations) :]

    model, layer = chosen_encoder(options)
    languages = f"{corpus.source_rules.code}-{corpus.target_rules.code}"
    settings = signature(lang=languages, align=options.aligner, encoder=model, layer=layer, weights="int8")
    for name in names:
        if name == "ref_ltcr":
            counts = [[ref_ltcr_counts(each, output, references) for each in chains] for output in outputs]
            yield name, Measured(f"nrefs:{len(references)}|{settings}", counts, ref_ltcr)
        elif name == "inconsistency":
            counts = []
            for lines, output in zip(translations, outputs, strict=True):
                sizes = [len(corpus.target_rules.split(line)) for line in lines]
                documents = zip(chains, corpus.documents, strict=True)
                counts.append(
                    [inconsistency_counts(c, output, sizes[s.start : s.stop]) for c, (_, s) in documents]
                )
            yield name, Measured(settings, counts, inconsistency)
        else:
            chosen, scope = (chains, "all") if name == "ltcr" else (_names(corpus, words, chains), "names")
            counts = [[ltcr_counts(each, output) for each in chosen] for output in outputs]
            yield name, Measured(f"words:{scope}|{settings}", counts, ltcr)


def _alike(chain: Chain, rendered: Rendered) -> list[list[Place]]:
    """The chain's mentions by rendering. One with no rendering matches nothing."""
    groups = defaultdict(list)
    for place in chain:
        if place in rendered:
            groups[rendered[place].key].append(place)
    return list(groups.values())


def _agreeing(chain: Chain, texts: Sequence[Rendered]) -> int:
    """The pairs of mentions that at least one of the texts renders alike, without visiting each pair."""
    if len(chain) < 2 or not texts:
        return 0
    groups, others = _alike(chain, texts[0]), texts[1:]
    if groups and len(groups[0]) == len(chain):
        return comb(len(chain), 2)
    only_in_first = sum(comb(len(group), 2) - _agreeing(group, others) for group in groups)
    return only_in_first + _agreeing(chain, others)


def ltcr_counts(chains: Sequence[Chain], output: Rendered) -> Counts:
    return sum(_agreeing(chain, [output]) for chain in chains), sum(comb(len(chain), 2) for chain in chains)


def ltcr(counts: Counts) -> Figures:
    alike, pairs = counts
    return {"score": percent(alike, pairs), "pairs": pairs}


def ref_ltcr_counts(chains: Sequence[Chain], output: Rendered, references: Sequence[Rendered]) -> Counts:
    return (
        sum(_agreeing(group, references) for chain in chains for group in _alike(chain, output)),
        sum(_agreeing(chain, [output]) for chain in chains),
        sum(_agreeing(chain, references) for chain in chains),
    )


def ref_ltcr(counts: Counts) -> Figures:
    both, in_output, in_references = counts
    return {
        "score": percent(2 * both, in_output + in_references),
        "precision": percent(both, in_output),
        "recall": percent(both, in_references),
    }


def inconsistency_counts(chains: Sequence[Chain], output: Rendered, sizes: Sequence[int]) -> Counts:
    """`sizes` are the numbers of tokens in the document's segments."""
    phrases = []
    for chain in chains:
        if len(candidates := _alike(chain, output)) > 1:
            for place in (place for group in candidates for place in group):
                phrases.append(((place[0], output[place].start), output[place].end, len(candidates)))
    histogram, tokens, reached = [0] * len(_HISTOGRAM), 0, (0, 0)
    for (segment, start), end, choices in sorted(phrases, key=lambda phrase: (phrase[0], -phrase[1])):
        if (segment, start) >= reached:  # of two that overlap, the leftmost counts
            reached = segment, end
            tokens += end - start
            histogram[min(choices - 2, len(histogram) - 1)] += 1
    return 1, sum(map(bool, sizes)), sum(sizes), tokens, *histogram


def inconsistency(counts: Counts) -> Figures:
    documents, sentences, tokens, inconsistent_tokens, *histogram = counts
    phrases = sum(histogram)
    return {
        "score": percent(inconsistent_tokens, tokens),
        "phrases": phrases,
        "phrases_per_document": phrases / documents,
        "phrases_per_sentence": phrases / sentences if sentences else None,
        **{
            f"candidates_{n}": percent(count, phrases) for n, count in zip(_HISTOGRAM, histogram, strict=True)
        },
    }


def _names(corpus: Corpus, words: list[list[Word]], chains: list[list[list[Place]]]) -> list[list[Chain]]:
    """The chains that are names. Only the source decides, so every translation faces the same ones."""
    chosen: list[list[Chain]] = []
    for (_, span), document in zip(corpus.documents, chains, strict=True):
        text = Text((corpus.source or ())[span.start : span.stop], corpus.source_rules)
        chosen.append([])
        for chain in document:
            total = 0.0
            for segment, index in chain:
                first, end = text.firsts[segment - span.start : segment - span.start + 2]
                total += text.proper[bisect_left(text.starts, words[segment][index].start, first, end)]
            if total > len(chain) / 2:
                chosen[-1].append(chain)
    return chosen
