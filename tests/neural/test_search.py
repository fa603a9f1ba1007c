from itertools import product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from termsteady.neural.models.layout import Side
from termsteady.neural.search import search, word_limits
from termsteady.neural.settings import SearchSettings
from termsteady.neural.tokens import CLOSE, OPEN, Tokens

few = settings(max_examples=6)


@few
@given(seed=st.integers(0, 10_000), beam=st.integers(1, 5))
def test_one_sentence_comes_back_for_each_whatever_the_batch(network, made, seed, beam):
    sources = [source for source, _ in made.pairs(seed)]
    options = SearchSettings(beam=beam, length_ratio=0.5, length_margin=2)
    for source, together in zip(sources, search(network, sources, options), strict=True):
        lengths, limits = [*map(len, together.sentences)], word_limits(source, options)
        assert len(lengths) == (source.ids == OPEN).sum()
        assert all(1 <= length <= limit for length, limit in zip(lengths, limits, strict=True))
        assert together.cut == any(length == limit for length, limit in zip(lengths, limits, strict=True))
        (alone,) = search(network, [source], options)
        assert alone.sentences == together.sentences


@torch.no_grad()
def score_by_full_pass(network, source, sentences, limit):
    target = Tokens.joined([Tokens.sentence(words) for words in sentences])
    states = network(Side.of([source], network.device), Side.of([target], network.device))
    scores, total, words = network.log_probabilities(states), 0.0, 0
    for place, token in enumerate(target.ids[1:].tolist()):
        forced = token == OPEN or (token == CLOSE and words == limit)
        total += 0 if forced else float(scores[place, token])
        words = 0 if token == OPEN else words + 1
    return total / len(target.ids)


@pytest.mark.parametrize("kind", ["transformer", "g-transformer", "mega"])
def test_a_wide_beam_finds_the_best_of_all_outputs(made, kind):
    network, source = (
        made.network(kind, size=8),
        Tokens.joined([Tokens.sentence([6, 7]), Tokens.sentence([7])]),
    )
    possible = [[*words] for length in (1, 2) for words in product((6, 7), repeat=length)]
    score, best = max(
        (score_by_full_pass(network, source, two, 2), [*two]) for two in product(possible, repeat=2)
    )
    (found,) = search(network, [source], SearchSettings(beam=40, length_ratio=0, length_margin=2))
    assert (found.sentences, found.score) == (best, pytest.approx(score, abs=1e-4))


def test_picking_by_blocks_equals_picking_from_all(made, monkeypatch):
    network, options = made.network("transformer", size=1024), SearchSettings(length_margin=2)
    sources = [source for source, _ in made.pairs(1, size=1024)]
    by_blocks = search(network, sources, options)
    monkeypatch.setattr("termsteady.neural.search._BLOCK", 1023)
    assert search(network, sources, options) == by_blocks


def test_a_free_search_ends_within_its_limit_but_may_change_the_count(made):
    network, options = made.network("transformer", size=8), SearchSettings(keep_sentences=False)
    sources = [source for source, _ in made.pairs(2, count=8, size=8)]
    found = list(zip(sources, search(network, sources, options), strict=True))
    assert all(0 < sum(map(len, best.sentences)) <= word_limits(x, options)[0] for x, best in found)
    assert any(len(best.sentences) != (x.ids == OPEN).sum() for x, best in found)


def test_the_length_limit_is_the_released_one():
    source = Tokens.joined([Tokens.sentence([7] * 9), Tokens.sentence([7])])
    assert word_limits(source, SearchSettings()) == [22, 12]
