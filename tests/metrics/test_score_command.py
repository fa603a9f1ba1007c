import re

import pytest

REFERENCE = [f"the storm number {n} came over the hills" for n in range(24)]
DRAFT = [line.replace("came", "went") if n % 3 else line for n, line in enumerate(REFERENCE)]


@pytest.fixture
def files(write):
    docs = write("docs", [f"doc{n // 2}" for n in range(24)])
    return write("draft", DRAFT), write("better", REFERENCE), "--ref", write("ref", REFERENCE), "--docs", docs


def test_json_has_one_object_for_each_translation_keyed_by_metric(run, files):
    draft, better = run(*files, "--json", "--per-document")
    assert list(draft) == list(better) == ["bleu", "d_bleu", "chrf", "ter"]
    low, high = draft["bleu"]["interval"]
    assert low < draft["bleu"]["score"] < high < better["bleu"]["score"]
    assert "p_value" not in draft["ter"] and better["ter"]["p_value"] < 0.01
    assert draft["ter"]["documents"][:2] == [{"id": "doc0", "score": 6.25}, {"id": "doc1", "score": 6.25}]
    assert draft["ter"]["translation"] == str(files[0])
    assert run(*files, "--json", "--per-document") == [draft, better]


def test_the_table_shows_changes_documents_and_signatures(run, files):
    text = run(*files, "--metrics", "TER,d-bleu", "--per-document")
    assert re.search(r"better +0\.00 +-8\.33 +0\.00 to 0\.00 +0\.001\n", text)
    assert re.search(r"doc2 +12\.50 +\d", text)
    assert "d-BLEU: unit:document|nrefs:1|case:mixed" in text


def test_an_undefined_score_is_na_in_the_table_and_null_in_json(run, write):
    arguments = write("t", "Es regnet.\n"), "--source", write("s", "It rains.\n"), "--metrics", "ltcr"
    assert re.match(r"LTCR +n/a\n", run(*arguments))
    assert run(*arguments, "--json")[0]["ltcr"]["score"] is None


def test_one_document_gives_no_interval_and_says_why(run, files, caplog):
    assert "interval" not in run(*files[:4], "--json")[1]["bleu"]
    assert "--docs" in caplog.text


def test_a_system_that_wrote_only_blank_lines_scores_zero(run, write):
    assert run(write("t", "\n\n"), "--ref", write("r", "a\nb\n"), "--json")[0]["chrf"]["score"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give --ref, --source or both"),
        (["--metrics", "meteor"], "no metric 'meteor'. Choose from bleu"),
        (["--metrics", "ref_ltcr"], "needs a reference (--ref) and the source (--source)"),
        (["--resamples", "-1"], "cannot be negative"),
        (["--ref", "absent.txt"], "absent.txt does not exist"),
    ],
)
def test_a_wrong_request_gets_one_message(run, write, arguments, message):
    assert message in run(write("t", DRAFT), *arguments, status=2)
