"""Packing and realignment."""

import random
from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termsteady.document import OPAQUE
from termsteady.languages import language
from termsteady.languages.sentences import sentences
from termsteady.translate.cuts import best_cuts
from termsteady.translate.jaccard import realign_to_anchors
from termsteady.translate.paragraphs import Piece, default_characters, paragraphs
from termsteady.translate.placeholders import marked, unmarked
from termsteady.translate.realign import realign

EN, DE, ZH = map(language, ("en", "de", "zh"))
texts = st.lists(
    st.sampled_from(["Ab", "c", "门", "1", ".", "。", ",", "”", " ", " ", "[1]", OPAQUE]), max_size=30
).map("".join)


def packed(lines, source=EN, unit="paragraph", limit=768, marks_ends=False):
    pieces = [Piece(row, 0, line) for row, line in enumerate(lines)]
    return [tuple(run) for run in paragraphs(pieces, source, unit, limit, marks_ends=marks_ends)]


def solid(text):
    return "".join(text.split())


@given(
    st.lists(texts, max_size=6), st.sampled_from(["sentence", "paragraph", "document"]), st.integers(1, 40)
)
def test_packing_keeps_every_character_in_order_and_within_the_limit(lines, unit, limit):
    runs = packed(lines, EN, unit, limit)
    pieces = [piece for run in runs for piece in run]
    assert pieces == sorted(pieces) and all(lines[p.segment].startswith(p.text, p.start) for p in pieces)
    wanted = "".join(line for line in lines if any(map(str.isalpha, line)))
    assert solid("".join(piece.text for piece in pieces)) == solid(wanted)
    most = {"sentence": 0, "paragraph": limit, "document": 16 * limit}[unit]
    assert all(len(run) == 1 or sum(len(piece.text) for piece in run) <= most for run in runs)


def test_chinese_is_packed_to_256_characters_and_quotations_stay_whole():
    assert (default_characters(ZH), default_characters(EN)) == (256, 768)
    assert sentences("他说：“走吧。天黑了。”她没动。", ZH) == ["他说：“走吧。天黑了。”", "她没动。"]
    runs = packed(["门开了，风很大。" * 100], ZH, limit=256)
    assert [len(piece.text) for (piece,) in runs] == [256, 256, 256, 32]


def test_a_heading_does_not_run_into_its_text_but_a_cue_runs_on():
    assert len(packed(["Chapter One", "It rained."])) == 2
    assert len(packed(["Chapter One", "It rained."], marks_ends=True)) == 1
    assert len(packed(["It rained", "all day."])) == 1


def test_a_new_line_does_not_shift_the_paragraphs_of_a_whole_book():
    lines = [f"This is line number {n} of the book, and as long as any." for n in range(1000, 4000)]
    before, after = (
        {tuple(piece.text for piece in run) for run in packed(own)} for own in (lines, lines[1:])
    )
    assert len(before) > 200 and 0 < len(after - before) < 25


@given(st.integers(1, 4), st.integers(1, 6), st.integers(0, 2**32 - 1), st.booleans())
def test_the_cuts_are_the_best_there_are(parts, words, seed, by_length):
    rng = np.random.default_rng(seed)
    scores, costs, empty = rng.normal(size=(parts, words)), rng.random((parts, words + 1)), rng.random(parts)

    lengths = (rng.random(parts) ** 3 * 50).tolist() * by_length

    def gain(part, start, end):
        off = min(abs((end - start) ** 0.5 - lengths[part] ** 0.5), 4) if lengths else 0
        return scores[part, start:end].sum() - costs[part, end] - off

    def total(cuts):
        spans = enumerate(pairwise(cuts))
        return sum(gain(i, a, b) if a < b else -empty[i] for i, (a, b) in spans)

    every = [[0, *inner, words] for inner in combinations_with_replacement(range(words + 1), parts - 1)]
    cuts = best_cuts(scores, costs, empty, lengths)
    assert cuts in every and total(cuts) == pytest.approx(max(map(total, every)))


@settings(max_examples=25)
@given(st.integers(0, 2**32 - 1))
def test_merged_and_dropped_sentences_find_their_lines(encoder, story, seed):
    rng = random.Random(seed)
    source = rng.sample(list(story), rng.randint(2, 5))
    shares = [story[line] for line in source]
    if rng.random() < 0.5:
        shares[rng.randrange(len(shares))] = None
    else:
        merged = rng.randrange(len(shares) - 1)
        shares[merged] = shares[merged].replace(".", ",")
    assert realign(source, " ".join(filter(None, shares)), (EN, DE), encoder) == shares


def test_chinese_is_cut_at_its_commas_and_keeps_its_closing_marks(encoder):
    source = ["He said: “The door is open.”", "It began to rain.", "A dog barked."]
    shares = ["他说：“门开着。”", "开始下雨了，", "一只狗叫了。"]
    assert realign(source, "".join(shares), (EN, ZH), encoder) == shares
    assert realign(
        ["门开了，他走进房间。", "狗叫了。"],
        "The door opened. He entered the room. The dog barked.",
        (ZH, EN),
        encoder,
    ) == [
        "The door opened. He entered the room.",
        "The dog barked.",
    ]


def test_a_sentence_after_the_encoders_window_is_still_found(encoder):
    source = ["The king built a castle, " * 120 + "and he died.", "It began to rain.", "A dog barked."]
    shares = [
        "Der König baute eine Burg, " * 120 + "und er starb.",
        "Es begann zu regnen.",
        "Ein Hund bellte.",
    ]
    assert realign(source, " ".join(shares), (EN, DE), encoder)[1:] == shares[1:]


def test_a_translation_that_stops_in_mid_sentence_is_not_kept(encoder, story):
    (one, eins), (two, zwei) = list(story.items())[:2]
    assert realign([one, two], f"{eins} {zwei[:-4]}", (EN, DE), encoder) == [eins, None]


def test_jaccard_keeps_order_joins_collisions_and_reports_an_empty_line():
    anchors = ["The door opened and he came in.", "It rained.", "A dog barked."]
    shares = realign_to_anchors(anchors, "The door opened. He came in. The dog barked.", EN)
    assert shares == ["The door opened. He came in.", None, "The dog barked."]


@given(texts, texts, st.sampled_from([DE, ZH]))
def test_whatever_the_engine_writes_each_placeholder_comes_back_once(source, answer, target):
    replacement, _ = unmarked(source, answer, target)
    assert sorted(replacement.order) == list(range(replacement.text.count(OPAQUE)))
    assert len(replacement.order) == source.count(OPAQUE)
    assert unmarked(source, marked(source), target) == ((source, tuple(sorted(replacement.order)), ()), True)
