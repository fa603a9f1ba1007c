"""The comparison of the small recipes runs from corpora to tables, here on a story of a few lines."""

import re
import sys
from importlib import import_module
from pathlib import Path

import pytest

from termsteady import Corpus, ScoreOptions, score
from termsteady.neural.training.learner import Learner

ROOT = Path(__file__).parents[2]
ZH, EN = (
    [*filter(None, (ROOT / "examples" / f"lantern.{code}.txt").read_text("utf-8").splitlines())]
    for code in ("zh", "en")
)
TINY = ["model.width=16", "model.feed_forward=16", "vocabulary.size=700", "training.precision=float32"]
TINY += ["training.warmup=2", "training.max_updates=10", "training.batch_tokens=100"]
TINY += ["search.beam=1", "search.length_ratio=0.2", "lattice.frequent_words=0", "lattice.least_count=1"]


@pytest.fixture
def small(monkeypatch):
    """Imports a module of recipes/small."""
    monkeypatch.syspath_prepend(ROOT / "recipes" / "small")
    yield import_module
    for path in ROOT.glob("recipes/small/*.py"):
        sys.modules.pop(path.stem, None)


@pytest.fixture
def data(tmp_path, small):
    def write(folder, rows, system="none"):
        zh, en = ([side[row] for row in rows] for side in (ZH, EN))
        source, reference = (zh, en) if folder.suffix == ".zh-en" else (en, zh)
        ids = [str(2 * place // len(rows)) for place in range(len(rows))]
        (folder / "systems").mkdir(parents=True)
        files = {"source": source, "ref.A": reference, "docs": ids, f"systems/{system}": reference}
        for name, lines in files.items():
            (folder / f"{name}.txt").write_text("\n".join(lines), "utf-8")

    for test in small("corpora").TEST_SETS:
        write(tmp_path / "data" / "eval" / test.name, range(4), test.system or "none")
    for names, _ in small("corpora").CORPORA.values():
        for name in names:
            write(tmp_path / "data" / "train" / name, range(3, len(EN)))
    return tmp_path / "data"


@pytest.fixture
def compare(small, monkeypatch, tmp_path):
    def run(*arguments):
        flags = ["-o", tmp_path / "runs", "--aligner", "fast", *(f"--set={setting}" for setting in TINY)]
        monkeypatch.setattr(sys, "argv", ["compare.py", *map(str, [*arguments, *flags])])
        return small("compare").main()

    return run


def test_it_writes_every_table_and_does_nothing_twice(compare, data, tmp_path, monkeypatch, capsys):
    assert compare(data) == 0
    tables = (tmp_path / "runs" / "tables.md").read_text("utf-8")
    assert len(re.findall(r"^\| System ", tables, re.M)) == 6
    assert len(re.findall(r"^\| Draft +\| +100.0 \[100.0, 100.0\]", tables, re.M)) == 4
    assert len(re.findall(r"^\| [\w-]+, (?:zh-en|en-zh) +\| +[\d,]+ \| +10 \|", tables, re.M)) == 13
    assert (tmp_path / "runs" / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert EN[3] not in (tmp_path / "runs" / "data" / "news-dev.en").read_text("utf-8")

    capsys.readouterr()
    monkeypatch.delattr(Learner, "update")
    assert compare(data) == 0
    assert "Making" not in capsys.readouterr().err
    assert (tmp_path / "runs" / "tables.md").read_text("utf-8") == tables


def test_bad_arguments_get_one_message(compare, data, capsys):
    assert compare(data, "--parts", "latice") == 2
    assert "There is no part 'latice'" in capsys.readouterr().err
    assert compare(data / "nowhere") == 2
    assert "There is no folder" in capsys.readouterr().err


def test_a_difference_is_resampled_in_pairs(small):
    worse = [line.replace(" the ", " a ") for line in EN]
    outputs = {"same": worse, "worse": worse, "better": EN}
    corpus = Corpus(outputs, [EN], ZH, [str(row) for row in range(len(EN))])
    rows = small("scores").scored(corpus, ["bleu"], [("same", "worse"), ("better", "worse")], ScoreOptions())
    own = score(corpus, ["bleu"])["worse"]["bleu"]
    assert rows["worse"] == ["{:.1f} [{:.1f}, {:.1f}]".format(own.score, *own.interval)]
    assert rows["same − worse"] == ["+0.0 [+0.0, +0.0]"]
    assert rows["better − worse"][0].startswith(f"+{100 - own.score:.1f} [")
