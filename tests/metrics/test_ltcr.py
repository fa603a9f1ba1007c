from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsteady.align import awesome
from termsteady.align.encoder import Encoder, States
from termsteady.languages import language
from termsteady.metrics import ltcr
from termsteady.metrics.corpus import Corpus
from termsteady.metrics.options import ScoreOptions
from termsteady.metrics.renderings import Rendering, rendering_of, word_chains
from termsteady.metrics.scoring import score

FAST = ScoreOptions(aligner="fast")
SOURCE = ["Nora opened the window.", "Then Nora sang.", "The window broke.", "Nora laughed."]
STEADY = ["Nora öffnete das Fenster.", "Dann sang Nora.", "Das Fenster zerbrach.", "Nora lachte."]
DRIFTING = [*STEADY[:3], "Norah lachte."]


def rendered(*chains):
    """One letter for each mention, and "-" for one without a rendering."""
    return {
        (segment, chain): Rendering(key, chain, chain + 1)
        for chain, keys in enumerate(chains)
        for segment, key in enumerate(keys)
        if key != "-"
    }


def places(*lengths):
    return [[(segment, chain) for segment in range(length)] for chain, length in enumerate(lengths)]


def corpus(translations, **more):
    return Corpus(translations, source=SOURCE, source_language="en", target_language="de", **more)


def test_the_worked_example():
    chains, output = places(4, 3), rendered("aaab", "cdc")
    references = [rendered("xxyx", "zzz"), rendered("uvuw", "zzk")]
    assert ltcr.ltcr(ltcr.ltcr_counts(chains, output)) == pytest.approx({"score": 400 / 9, "pairs": 9})
    one, both = (ltcr.ref_ltcr(ltcr.ref_ltcr_counts(chains, output, references[:n])) for n in (1, 2))
    assert one == pytest.approx({"score": 40.00, "precision": 50, "recall": 33.33}, abs=0.005)
    assert both == pytest.approx({"score": 54.55, "precision": 75, "recall": 42.86}, abs=0.005)


@given(st.integers(2, 9).flatmap(lambda n: st.lists(st.text("abc-", min_size=n, max_size=n), min_size=2)))
def test_counts_equal_those_of_visiting_every_pair(texts):
    pairs = list(combinations(range(len(texts[0])), 2))
    output, *references = ({(i, j) for i, j in pairs if text[i] == text[j] != "-"} for text in texts)
    wanted = set().union(*references)
    chains, (ours, *theirs) = places(len(texts[0])), map(rendered, texts)
    assert ltcr.ltcr_counts(chains, ours) == (len(output), len(pairs))
    assert ltcr.ref_ltcr_counts(chains, ours, theirs) == (len(output & wanted), len(output), len(wanted))


def test_work_grows_with_a_chains_length_and_not_with_its_pairs():
    class Counting(dict):
        reads = 0

        def __getitem__(self, place):
            Counting.reads += 1
            return super().__getitem__(place)

    output, *references = (Counting(rendered((keys * 3000)[:3000])) for keys in ("ab", "abc", "aabab"))
    ltcr.ref_ltcr_counts(places(3000), output, references)
    assert 3000 < Counting.reads < 10 * 3000


def test_chains_are_repeated_content_words_of_one_document_after_stemming():
    source = [line.split() for line in ("the storm , 7", "the storms , 7 ended", "storm ended")]
    assert word_chains(source, range(2), language("en")) == [[(0, 1), (1, 1)]]


@pytest.mark.parametrize(
    ("linked", "expected"),
    [([0, 3, 4], ("dust storm", 3, 5)), ([0, 1, 4], ("storm", 4, 5)), ([0, 1], None)],
)
def test_a_rendering_is_the_longest_run_with_a_content_word(linked, expected):
    assert rendering_of(linked, ["of", "the", "red", "dust", "storms"], language("en").key, True) == expected


def test_inconsistency_counts_every_rendering_of_a_trigger_and_overlaps_once():
    output = rendered("aab", "cde", "ff", "gh")
    output[0, 0] = Rendering("a", 0, 2)  # covers the first mention of the second chain
    figures = ltcr.inconsistency(ltcr.inconsistency_counts(places(3, 3, 2, 2), output, [10, 0, 6, 4]))
    assert figures == pytest.approx(
        {"score": 100 * 8 / 20, "phrases": 7, "phrases_per_document": 7, "phrases_per_sentence": 7 / 3}
        | {"candidates_2": 500 / 7, "candidates_3": 200 / 7}
        | {"candidates_4": 0, "candidates_5": 0, "candidates_more": 0}
    )


@given(st.integers(0, 1000), st.integers(1, 30), st.integers(1, 30))
def test_links_in_blocks_equal_the_two_way_softmax(seed, n, m):
    random = np.random.default_rng(seed)
    x, y = (3 * random.standard_normal((size, 8), np.float32) for size in (n, m))
    weights = np.exp((x @ y.T).astype(np.float64))
    both = (weights / weights.sum(0) > 0.001) & (weights / weights.sum(1, keepdims=True) > 0.001)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(awesome, "_BLOCK_PIECES", 7)
        links = awesome._link(States(x, np.arange(0, n, 2)), States(y, np.arange(0, m, 3)))
    assert links == sorted({(i // 2, j // 3) for i, j in np.argwhere(both).tolist()})


@pytest.mark.parametrize("options", [ScoreOptions(), FAST], ids=["paper", "fast"])
def test_a_drifting_name_lowers_the_scores(options):
    texts = corpus({"steady": STEADY, "drifting": DRIFTING, "blank": [""] * 4}, references=[STEADY])
    scores = score(texts, ["ltcr", "ref_ltcr", "name_ltcr", "inconsistency"], options)
    steady, drifting, blank = ([each.score for each in own.values()] for own in scores.values())
    assert steady == [100, 100, 100, 0]
    assert drifting == pytest.approx([100 * 2 / 4, 100 * 4 / 6, 100 * 1 / 3, 100 * 3 / 16])
    assert blank == [0, 0, 0, None]
    paper = "bert-base-multilingual-cased|layer:8" in scores["steady"]["ltcr"].signature
    assert paper == (options is not FAST)


def test_chinese_source_with_detected_languages():
    source = ["沙尘暴来了。", "沙尘暴结束了。", "沙尘暴很常见。"]
    translation = ["A sandstorm came.", "The dust storm ended.", "Sandstorms are very common."]
    result = score(Corpus({"t": translation}, source=source))["t"]
    assert list(result) == ["ltcr", "name_ltcr"]
    assert result["ltcr"].score == pytest.approx(100 / 3)
    assert "lang:zh-en" in result["ltcr"].signature


def test_without_chains_the_score_is_undefined():
    scores = score(corpus({"t": STEADY}, references=[STEADY], document_ids=list("abcd")), options=FAST)
    assert [scores["t"][name].score for name in ("ltcr", "ref_ltcr", "name_ltcr")] == [None] * 3


def test_each_distinct_line_is_encoded_once_for_all_systems(monkeypatch):
    seen, encode = [], Encoder.encode

    def watched(self, segments):
        seen.extend(segments := list(segments))
        return encode(self, segments)

    monkeypatch.setattr(Encoder, "encode", watched)
    score(corpus({"a": STEADY, "b": DRIFTING, "c": DRIFTING}, references=[STEADY]))
    assert len(seen) == len({*SOURCE, *STEADY, *DRIFTING})


def test_a_difference_after_word_600_changes_the_score():
    source, start = ["Nora sang.", "1, " * 320 + "Nora laughed."], "1, " * 320
    translations = {name: ["Nora sang.", f"{start}{name} lachte."] for name in ("Nora", "Norah")}
    scores = score(Corpus(translations, source=source, source_language="en", target_language="de"), ["ltcr"])
    assert [own["ltcr"].score for own in scores.values()] == [100, 0]
