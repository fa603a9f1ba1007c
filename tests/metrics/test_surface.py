import json
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF, TER

from termsteady.errors import TermsteadyError
from termsteady.metrics.corpus import Corpus
from termsteady.metrics.options import ScoreOptions
from termsteady.metrics.scoring import score

WORDS = ["the", "The", "storm", "came", "40", "40.", ".", "&amp;", "état", "—", " "]
LINES = st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join)


def assert_equal(ours, metric, translation, references):
    assert ours.score == metric.corpus_score(translation, references).score
    assert ours.signature.removeprefix("unit:document|") == str(metric.get_signature())


@given(st.lists(st.tuples(LINES, LINES, LINES, st.sampled_from("ab")), min_size=1, max_size=6), st.booleans())
def test_scores_and_signatures_equal_sacrebleus(rows, two_references):
    translation, *references, ids = map(list, zip(*rows, strict=True))
    references = references[: 1 + two_references]
    scores = score(Corpus({"t": translation}, references, document_ids=ids))["t"]
    for name, metric in {"bleu": BLEU(), "chrf": CHRF(), "ter": TER()}.items():
        assert_equal(scores[name], metric, translation, references)


def test_a_final_number_is_tokenized_as_sacrebleu_does():
    scores = score(Corpus({"t": ["It costs 40 ."]}, [["It costs 40."]]), ["bleu"])
    assert_equal(scores["t"]["bleu"], BLEU(), ["It costs 40 ."], [["It costs 40."]])
    assert scores["t"]["bleu"].score == pytest.approx(100)


def test_d_bleu_forgives_a_moved_line_break_within_a_document_only():
    reference = ["one two three four", "five six seven eight"]
    moved = ["one two three four five six", "seven eight"]
    together = score(Corpus({"t": moved}, [reference]))["t"]
    apart = score(Corpus({"t": moved}, [reference], document_ids=["a", "b"]))["t"]
    assert together["d_bleu"].score == pytest.approx(100)
    assert apart["d_bleu"].score == apart["bleu"].score < 70


@pytest.mark.parametrize(
    ("translation", "reference", "tokenizer"),
    [
        ("昨天沙尘暴袭击了这座城市。", "沙尘暴昨天袭击了这座城市。", "zh"),
        ("昨日、砂嵐がこの町を襲いました。", "昨日、砂嵐がこの都市を襲いました。", "ja-mecab"),
    ],
)
def test_the_target_language_picks_the_tokenizer(translation, reference, tokenizer):
    scores = score(Corpus({"t": [translation]}, [[reference]]))["t"]
    assert_equal(scores["bleu"], BLEU(tokenize=tokenizer), [translation], [[reference]])
    assert_equal(scores["ter"], TER(normalized=True, asian_support=True), [translation], [[reference]])
    assert scores["bleu"].score > 40 > scores["ter"].score


def test_a_chinese_word_in_english_does_not_change_the_tokenizer():
    lines = ["The old word 沙尘暴 means a storm of sand and dust in the north of the country."]
    assert "tok:13a" in score(Corpus({"t": lines}, [lines]))["t"]["bleu"].signature


def test_multi_bleu_lowercases_splits_at_spaces_and_does_not_smooth():
    def bleu(translation, reference):
        corpus = Corpus({"t": [translation]}, [[reference]])
        return score(corpus, ["bleu"], ScoreOptions(multi_bleu=True))["t"]["bleu"].score

    assert bleu("A B C D e.", "a b c d e .") == pytest.approx(100 * 0.2**0.25 * 2.718281828 ** (1 - 6 / 5))
    assert bleu("a b c x d", "a b c y d") == 0


def test_an_unknown_tokenizer_lists_the_known():
    with pytest.raises(TermsteadyError, match=r"moses.*13a"):
        score(Corpus({"t": ["a"]}, [["a"]]), ["bleu"], ScoreOptions(tokenize="moses"))


def test_the_command_on_several_cores_equals_sacrebleu_and_loads_nothing_heavy(write):
    chance = random.Random(1)
    a, b, reference = ([" ".join(chance.choices(WORDS[:5], k=12)) for _ in range(300)] for _ in range(3))
    command = [sys.executable, "-X", "importtime", "-m", "termsteady", "score", "--json"]
    command += [write("a", a), write("b", b), "--ref", write("ref", reference)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    for translation, scores in zip((a, b), json.loads(done.stdout), strict=True):
        for name, metric in {"bleu": BLEU(), "chrf": CHRF(), "ter": TER()}.items():
            assert scores[name]["score"] == metric.corpus_score(translation, [reference]).score
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "sacrebleu" in imported
    assert not imported & {"numpy", "wordfreq", "ctranslate2", "spacy"}
