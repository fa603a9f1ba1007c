import json
from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsteady.errors import TermsteadyError
from termsteady.metrics.corpus import Corpus
from termsteady.metrics.judging import Key, sample
from termsteady.metrics.tally import sign_test, tally

KEY = Key("abc1", "draft", "repaired", 0, [True, False] * 3, [[n] for n in range(6)], 0)


def corpus(ids, changed=lambda n: True):
    rows = range(len(ids))
    b = [f"b{n}" if changed(n) else f"a{n}" for n in rows]
    return Corpus({"a": [f"a{n}" for n in rows], "b": b}, source=[f"s{n}" for n in rows], document_ids=ids)


@pytest.fixture
def answers(write, tmp_path, monkeypatch):
    monkeypatch.setenv("TERMSTEADY_CACHE", str(tmp_path / "cache"))
    write("page.key.json", KEY.encoded().decode())

    def answers(judge, letters, comparison=KEY.comparison):
        words = [{"1": "first", "2": "second", "=": "equal", "-": None}.get(x, x) for x in letters]
        return write(
            f"{judge}.json", json.dumps({"comparison": comparison, "judge": judge, "answers": words})
        )

    return answers


@given(st.lists(st.integers(1, 15), min_size=1, max_size=6), st.integers(1, 20), st.integers(0, 99))
def test_groups_are_consecutive_within_a_document_and_the_key_tells_their_order(lengths, size, seed):
    ids = [str(document) for document, length in enumerate(lengths) for _ in range(length)]
    groups, key = sample(corpus(ids), size, seed, False)
    assert len({tuple(lines) for lines in key.lines}) == min(size, sum(-(-n // 4) for n in lengths))
    assert abs(key.b_first.count(True) - key.b_first.count(False)) <= 1
    for group, b_first, lines in zip(groups, key.b_first, key.lines, strict=True):
        (document,) = {ids[line - 1] for line in lines}
        rows = range(lines[0] - 1, lines[0] - 1 + min(4, ids.count(document)))
        assert list(group) == [[f"{side}{n}" for n in rows] for side in ("sba" if b_first else "sab")]


def test_only_a_seed_makes_the_order_repeat():
    one, other, *seeded = (sample(corpus(["d"] * 400), 100, seed, False)[1] for seed in (None, None, 0, 0))
    assert one.b_first != other.b_first
    assert seeded[0] == seeded[1]


def test_identical_groups_are_offered_only_on_request():
    texts = corpus(["d"] * 12, lambda n: n == 5)
    key = sample(texts, 200, 0, False)[1]
    assert (key.lines, key.identical) == ([[5, 6, 7, 8]], 2)
    assert len(sample(texts, 200, 0, True)[0]) == 3
    with pytest.raises(TermsteadyError, match="nothing to judge"):
        sample(corpus(["d"], lambda n: False), 200, 0, False)


@pytest.mark.parametrize(("wins", "losses", "p"), [(9, 1, 22 / 1024), (0, 5, 2 / 32), (3, 3, 1), (0, 0, 1)])
def test_the_sign_test_is_exact_and_two_sided(wins, losses, p):
    assert sign_test(wins, losses) == p


def test_answers_are_unblinded_and_counted(answers):
    result = tally([answers("Ida", "1212=1"), answers("Tom", "1211=-")])
    assert [astuple(votes) for votes in (*result.judges, result.together)] == [
        ("Ida", 4, 1, 1, 0, 12 / 32),
        ("Tom", 3, 1, 1, 1, 10 / 16),
        ("together", 3, 2, 1, 0, 10 / 16),
    ]
    chance = 4 / 5 * 3 / 5 + 1 / 5 * 1 / 5
    assert astuple(result.agreement[0])[1:] == pytest.approx((5, 80, (0.8 - chance) / (1 - chance)))


def test_kappa_is_undefined_when_judges_give_only_one_answer(answers):
    assert tally([answers("Ida", "======"), answers("Tom", "======")]).agreement[0].kappa is None


def test_faulty_answers_are_refused(answers, write):
    ida = answers("Ida", "111111")
    for files, message in [
        ([ida, ida], "second file from the judge 'Ida'"),
        ([ida, answers("Tom", "111111", "fff0")], r"Tom.json does not answer the same page"),
        ([answers("Eve", "111111", "fff0")], "Give --key"),
        ([answers("Max", "11")], "has lost answers"),
        ([answers("Ann", "11x111")], r"Ann.json, answer 3: 'x'"),
        ([write("page.html", "<html>")], r"page.html, line 1: this is not JSON"),
        ([write("list.json", "[1]")], "holds no answers"),
    ]:
        with pytest.raises(TermsteadyError, match=message):
            tally(files)
    with pytest.raises(TermsteadyError, match="not a comparison's key"):
        tally([ida], ida)
