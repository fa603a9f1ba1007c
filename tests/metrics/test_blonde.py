import sys
from math import prod

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsteady.errors import TermsteadyError
from termsteady.metrics import blonde, tagger
from termsteady.metrics.corpus import Corpus
from termsteady.metrics.options import ScoreOptions
from termsteady.metrics.scoring import score

OUTPUT = ["Mary opens the door, but she said nothing.", "Then Tom left."]
REFERENCE = ["Mary opened the door, but she said nothing.", "Then she left with Tom."]


def figures(translations, *references):
    scores = score(Corpus(dict(enumerate(translations)), references, target_language="en"), ["blonde"])
    return [{"score": own["blonde"].score, **own["blonde"].parts} for own in scores.values()]


def test_the_worked_example_and_the_extremes():
    example, perfect, empty = figures([OUTPUT, REFERENCE, ["", ""]], REFERENCE)
    assert example["precision"] == pytest.approx(
        100 * prod([2 / 3, 13 / 14, 7 / 12, 6 / 10, 5 / 8]) ** (1 / 8)
    )
    assert example == pytest.approx(
        {"score": 71.15, "precision": 77.89, "recall": 65.49, "d_blonde": 82.55}
        | {"tense": 66.67, "pronoun": 66.67, "entity": 100, "marker": 100},
        abs=0.005,
    )
    assert set(perfect.values()) == {100}
    assert (empty["score"], empty["precision"], empty["pronoun"]) == (0, None, 0)


def test_categories_count_groups_and_only_those_with_weight():
    same_groups, other_groups = figures(
        [["As a result they saw him in Paris."], ["However it saw her in Rome."]],
        ["Therefore he saw it in London."],
    )
    assert (same_groups["pronoun"], same_groups["marker"], same_groups["entity"]) == (100, 100, None)
    assert (other_groups["pronoun"], other_groups["marker"]) == (0, 0)


def test_several_references_want_the_greatest_count_of_each_feature():
    (result,) = figures([["He left."]], ["He left."], ["She said that he left."])
    assert result["precision"] == 100
    assert result["pronoun"] == pytest.approx(200 / 3)


def test_the_kth_order_without_a_match_gets_half_the_credit_of_the_last():
    counts = [0, 0, 0] * 4 + [3, 5, 5, 1, 4, 4, 0, 3, 3, 0, 2, 2]
    assert blonde.blonde(counts)["score"] == pytest.approx(100 * (3 / 5 * 1 / 4 * 1 / 6 * 1 / 8) ** 0.25)


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=8, max_size=8))
def test_any_counts_give_percentages_and_swapping_sides_swaps_precision_and_recall(rows):
    forward = blonde.blonde([n for both, a, b in rows for n in (both, both + a, both + b)])
    backward = blonde.blonde([n for both, a, b in rows for n in (both, both + b, both + a)])
    assert all(value is None or 0 <= value <= 100 for value in forward.values())
    assert forward["precision"] == backward["recall"]


def test_other_languages_are_refused():
    lines = ["Maria öffnete die Tür, aber sie sagte nichts."]
    with pytest.raises(TermsteadyError, match="only for English"):
        score(Corpus({"t": lines}, [lines]), ["blonde"])


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(TermsteadyError, match=r"\[blonde\]"):
        figures([OUTPUT], REFERENCE)


def test_a_missing_pipeline_is_named(tmp_path):
    options = ScoreOptions(spacy_model=str(tmp_path / "absent"))
    with pytest.raises(TermsteadyError, match=r"absent.*--spacy-model"):
        score(Corpus({"t": OUTPUT}, [REFERENCE]), ["blonde"], options)


def test_a_failed_download_leaves_nothing_and_says_what_to_do(tmp_path, monkeypatch):
    async def fail(scratch):
        (scratch / "package").mkdir()
        raise ConnectionError("no route")

    monkeypatch.setenv("TERMSTEADY_CACHE", str(tmp_path))
    monkeypatch.setattr(tagger, "_download", fail)
    with pytest.raises(TermsteadyError, match=r"no route.*spacy download"):
        tagger._cached()
    assert not list((tmp_path / "taggers").iterdir())
