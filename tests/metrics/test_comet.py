"""The weights run to gigabytes, so COMET is mocked. The worker and the process boundary are real."""

import sys

import pytest

MOCK = """
from types import SimpleNamespace

def download_model(name):
    if name == "absent":
        raise KeyError(f"Model '{name}' not supported by COMET.")
    return name

def predict(samples, **settings):
    print("chatter that must not reach the results")
    return SimpleNamespace(scores=[0.9 if s["mt"] == s["ref"] else 0.5 for s in samples])

def load_from_checkpoint(path):
    tokenizer = lambda texts: {"input_ids": [text.split() for text in texts]}
    return SimpleNamespace(predict=predict, encoder=SimpleNamespace(max_positions=512, tokenizer=tokenizer))
"""


@pytest.fixture
def comet(write, run, tmp_path, monkeypatch):
    write("comet.py", MOCK)
    write("torch.py", "class cuda:\n    is_available = bool\n")
    (tmp_path / "unbabel_comet-9.9.dist-info").mkdir()
    write("unbabel_comet-9.9.dist-info/METADATA", "Name: unbabel-comet\nVersion: 9.9\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    fixed = ["--source", write("source", "一\n二\n"), "--ref", write("ref", "one\ntwo\n")]
    fixed += ["--metrics", "comet", "--comet-python", sys.executable, "--json"]
    return lambda lines, *more, **status: run(write("output", lines), *fixed, *more, **status)


def test_the_score_is_the_mean_over_segments_and_references(comet, write):
    (result,) = comet(["one", "two"], "--ref", write("other", "one\n2\n"))
    assert result["comet"]["score"] == pytest.approx(80)
    assert result["comet"]["signature"].startswith("nrefs:2|model:Unbabel/wmt22-comet-da|comet:9.9")


def test_a_segment_that_comet_cuts_is_reported(comet, caplog):
    (result,) = comet(["one", "word " * 600])
    assert result["comet"]["truncated_segments"] == 1
    assert "only 510 tokens" in caplog.text and "line 2" in caplog.text


def test_each_failure_says_what_to_do(comet, write, tmp_path):
    assert "not supported by COMET" in comet(["a", "b"], "--comet-model", "absent", status=2)
    assert "Cannot run" in comet(["a", "b"], "--comet-python", tmp_path / "python", status=2)
    write("comet.py", "import a_package_that_it_needs")
    assert "pipx install unbabel-comet" in comet(["a", "b"], status=2)
