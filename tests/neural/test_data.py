import bz2
import gzip
import lzma
import random
import tracemalloc
from collections import Counter
from pathlib import Path as File
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from termsteady.consistency.lattice import cut
from termsteady.consistency.trained import lattices
from termsteady.errors import TermsteadyError
from termsteady.languages import language
from termsteady.languages.text import Text
from termsteady.neural.cluster import Cluster
from termsteady.neural.data import dataset, phrases
from termsteady.neural.data.corpus import Corpus
from termsteady.neural.data.shuffle import shuffled
from termsteady.neural.drafts import Draft
from termsteady.neural.jobs import Job
from termsteady.neural.recipe import read_recipe
from termsteady.neural.settings import LatticeSettings, Packing
from termsteady.neural.tokens import OPEN, Tokens, sentences_in
from termsteady.neural.vocabulary import Vocabularies
from termsteady.translate.engine import Traits, Unavailable

REPAIR = 'task = "repair"', "lattice.enabled = true"


def prepared(path):
    """The training data of a recipe's one stage, and its vocabularies."""
    ((train, _),) = Job(path, path.with_suffix(""), Cluster(torch.device("cpu"))).prepare().values()
    (folder,) = train.folder.parent.glob("vocabulary-*")
    return train, Vocabularies.read(folder, read_recipe(path))


def write(folder, **files):
    for suffix, lines in files.items():
        (folder / f"train.{suffix.replace('_', '.')}").write_text("\n".join(lines) + "\n", "utf-8")


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_compressed_files_read_like_plain_ones(recipe, tmp_path, suffix, module):
    settings, plain = read_recipe(recipe()), tmp_path / "train.en"
    expected, data = list(Corpus(settings, "train").lines()), plain.read_bytes()
    plain.unlink()
    packed = module.compress(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"))
    (path := tmp_path / f"train.en.{suffix}").write_bytes(packed)
    assert list(Corpus(settings, "train").lines()) == expected
    path.write_bytes(packed[:-20])
    with pytest.raises(TermsteadyError, match=f"train.en.{suffix} is damaged"):
        list(Corpus(settings, "train").lines())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("train.de", b"eins\nzwei\n", "train.de ends after line 2, but"),
        ("train.docs", b"1\n" * 181, "train.en ends after line 180, but"),
        ("train.en", b"one\ncaf\xe9\n", "train.en, line 2: the text is not UTF-8"),
        ("dev.de", b"\n" * 24, "no line with text on both sides"),
        ("dev.docs", None, "dev.docs does not exist"),
    ],
)
def test_faulty_corpora_are_named(recipe, command, tmp_path, name, content, message):
    path = recipe('training.unit = "document"')
    (tmp_path / name).write_bytes(content) if content else (tmp_path / name).unlink()
    assert message in command("prepare", path, "-o", tmp_path / "out", status=2)


def test_one_sided_lines_are_left_out_with_a_warning(recipe, tmp_path, caplog):
    path = recipe()
    write(tmp_path, en=["one", "two", "", "four\u2028more"], de=["eins", " ", "", "vier"])
    assert len(prepared(path)[0]) == 2
    assert "train: left out 1 line(s)" in caplog.text


def test_guofeng_filters_and_paragraphs(recipe, tmp_path):
    settings = read_recipe(
        recipe('files.format = "guofeng"', 'source_language = "zh"', 'target_language = "en"')
    )
    rows = [
        *[(tag, tag) for tag in ('<BOOK id="b">', '<CHAPTER id="1">')],
        ("第一章", "Chapter <1> (TL note: a pun)"),
        ("他说：", "#<# He said:"),
        ("“走。", "“Go."),
        ("快！”", "Quick!” #>#"),
        ("雨停了。", ""),
        ("天亮了。", "The rain ended at dawn."),
        ("", "Translator's note: thanks for reading."),
        ("完", ""),
        *[(tag, tag) for tag in ("</CHAPTER>", '<CHAPTER id="2">')],
        ("第二章", "Chapter 2"),
        *[(tag, tag) for tag in ("</CHAPTER>", "</BOOK>")],
    ]
    write(tmp_path, zh=[row[0] for row in rows], en=[row[1] for row in rows])

    def read(**packing):
        corpus = Corpus(settings, "train", Packing(**packing))
        return [[(line.source, line.target) for line in lines] for lines in corpus.documents()]

    title, speech = ("第一章", "Chapter <1>"), ("他说：“走。快！”", "He said: “Go. Quick!”")
    rain, second = ("雨停了。天亮了。", "The rain ended at dawn."), [("第二章", "Chapter 2")]
    assert read(unit="document") == [[title, speech, rain], second]
    paragraph = (title[0] + speech[0], f"{title[1]} {speech[1]}")
    assert read(unit="paragraph", paragraph_characters=12) == [[paragraph, rain], second]
    assert read(unit="paragraph", paragraph_characters=11) == [[title, speech, rain], second]
    write(tmp_path, en=[row[1] for row in rows if row[1] != "“Go."] + [""])
    with pytest.raises(TermsteadyError, match="line 10: the </CHAPTER> tag is in only one"):
        read()


def merged(folder, documents, copies=1, **packing):
    folder.mkdir()
    (shard := folder / "shard").write_bytes(dataset.shard(documents, lattice=False))
    dataset.merge([shard] * copies, folder, Packing(**packing), seed=1)
    return dataset.Dataset(folder)


def test_instances_stay_below_the_limit_and_within_documents(tmp_path):
    def pair(source, target):
        return Tokens.sentence([9] * source), Tokens.sentence([9] * target)

    documents = [[pair(3, 1), pair(1, 2), pair(1, 1), pair(5, 5), pair(30, 1), pair(1, 1)], [pair(1, 1)]]
    data = merged(tmp_path / "data", documents, unit="document", instance_tokens=10)
    found = [[len(sentence) for sentence in sentences_in(data[index][0].ids)] for index in range(len(data))]
    assert found == [[3, 1], [1], [5], [30], [1], [1]]
    assert data[0][0].positions.tolist() == list(range(8))
    (tmp_path / "data" / "target").write_bytes(b"")
    with pytest.raises(TermsteadyError, match="is damaged"):
        dataset.Dataset(tmp_path / "data")


def test_an_epoch_has_each_instance_once_in_full_batches(tmp_path, made):
    data = merged(tmp_path / "data", [[pair] for pair in made.pairs(0, count=300)])
    batches = list(data.batches(100, [1, 0]))
    assert sorted(index for batch in batches for index in batch) == list(range(300))
    sizes = sorted(sum(max(len(side.ids) for side in data[index]) for index in batch) for batch in batches)
    assert sizes[1] > 75 and sizes[-1] <= 100
    assert batches == list(data.batches(100, [1, 0])) != list(data.batches(100, [1, 1]))


def test_batches_can_be_counted_by_their_targets_alone(tmp_path):
    data = merged(tmp_path / "data", [[(Tokens.sentence([9] * 18), Tokens.sentence([9] * 3))]], copies=40)
    assert [*map(len, data.batches(100, [1], "target"))] == [20, 20]
    assert [*map(len, data.batches(100, [1]))] == [5] * 8


def test_memory_does_not_grow_with_the_corpus(tmp_path, made, monkeypatch):
    monkeypatch.setattr(dataset, "_POOL", 200)
    documents, peaks = [[pair] for pair in made.pairs(0, count=400)], []
    for copies in (1, 1, 100):  # the first only warms up
        tracemalloc.start()
        data = merged(
            tmp_path / str(len(peaks)), documents, copies, unit="pseudo-document", instance_tokens=40
        )
        for batch in data.batches(400, [0]):
            data[batch[0]]
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


@given(st.integers(1, 3000), st.integers(20, 500), st.integers(0, 99))
def test_shuffling_is_a_permutation_that_parts_neighbours(count, pool, seed):
    order = np.concatenate(list(shuffled(count, [seed], pool)))
    assert sorted(order) == list(range(count))
    assert (np.diff(order) == 1).sum() <= 10


def test_sampled_forks_have_the_drafts_rendering_and_one_to_three_others(tmp_path):
    counts = [("sturm", key, key, 2) for key in ("gale", "wind", "squall", "tempest")]
    counts += [("sturm", "storm", "storms", 2), *[("sturm", "storm", "storm", 3)] * 2, ("sturm", "x", "x", 1)]
    counts += [("sag", "say", "say", 50), ("sag", "tell", "tell", 50), ("hund", "dog", "dog", 9)]
    phrases.write_table(tmp_path / "table", counts, LatticeSettings(frequent_words=1))
    source, draft = Text(["Sturm sagen Hund"], language("de")), Text(["breeze say hound"], language("en"))
    sizes, others = Counter(), set()
    for seed in range(60):
        spans = {word: (word, word + 1) for word in range(3)}
        (fork,) = phrases.sampled_forks(tmp_path / "table", source, draft, spans, random.Random(seed))
        weights = dict(fork.paths)
        assert (fork.span, fork.trigger, sum(weights.values())) == ((0, 1), "Sturm", pytest.approx(1))
        own = weights.pop("breeze")
        others |= {(text, round(weight / own)) for text, weight in weights.items()}
        sizes[len(weights)] += 1
    assert sizes.keys() == {1, 2, 3}
    assert others == {("storm", 9), ("gale", 3), ("wind", 3), ("squall", 3), ("tempest", 3)}


def test_pseudo_documents_mix_all_documents_and_have_forks(recipe, tmp_path):
    data, both = prepared(recipe(*REPAIR, "lattice.frequent_words = 0", 'training.unit = "pseudo-document"'))
    sources, targets = zip(*(data[index] for index in range(len(data))), strict=True)
    texts = [both.target.decode(sentence) for target in targets for sentence in sentences_in(target.ids)]
    expected = (tmp_path / "train.de").read_text("utf-8").splitlines()
    assert texts != expected and sorted(texts) == sorted(expected)
    assert all(len(source.ids) < 512 for source in sources)
    assert (sources[0].ids == OPEN).sum() > 6 and sources[0].weights.min() < 1


def test_real_lattices_are_those_that_repair_finds(recipe, tmp_path, encoder):
    path = recipe(*REPAIR, 'source_language = "zh"', 'target_language = "en"', 'training.unit = "document"')
    examples = File(__file__).parents[2] / "examples"
    zh, en = (
        [*filter(None, (examples / f"lantern.{code}.txt").read_text("utf-8").splitlines())]
        for code in ("zh", "en")
    )
    write(tmp_path, zh=zh, en=en, draft_en=en, docs=["lantern"] * len(zh))
    path.write_text(f"{path.read_text()}\nvalid = ['train']\ninstance_tokens = 99\n[vocabulary]\nsize = 2000")
    data, both = prepared(path)

    draft = Text(en, language("en"))
    (forks,) = lattices([(Text(zh, language("zh")), draft)], encoder)
    expected = Tokens.joined([Draft.of(part, both).lattice(LatticeSettings()) for part in cut(draft, forks)])
    assert forks and len(data) > 1
    np.testing.assert_equal(Tokens.joined([data[index][0] for index in range(len(data))]), expected)


def test_prepared_data_is_used_again_until_its_text_changes(recipe, command, tmp_path):
    arguments = "prepare", recipe("vocabulary.joint = false"), "-o", tmp_path / "out"
    first = command(*arguments)
    times = {path: path.stat().st_mtime_ns for path in (tmp_path / "out").glob("prepared/*/*")}
    assert {"source.spm", "target.spm"} < {path.name for path in times}
    assert command(*arguments) == first
    assert times == {path: path.stat().st_mtime_ns for path in times}
    (tmp_path / "dev.de").write_text("anders\n" * 24)
    (train, valid), (old_train, old_valid) = command(*arguments).splitlines(), first.splitlines()
    assert train == old_train and valid != old_valid


def test_an_engine_writes_drafts_and_is_not_asked_twice_after_a_failure(recipe, tmp_path, monkeypatch):
    answered, down = [], ["waits"]

    def translate(requests):
        texts = [request.texts[0] for request in requests]
        answered.extend(text for text in texts if text.split()[1] not in down)
        return [
            Unavailable("it is down") if text.split()[1] in down else [f"Der {text[::-1]}"] for text in texts
        ]

    engine = SimpleNamespace(traits=Traits("mirror", batch_size=999), translate=translate)
    monkeypatch.setattr("termsteady.neural.data.drafters.open_engine", lambda *_: engine)
    path = recipe('task = "repair"', 'drafts_engine = "mirror"', 'training.valid = ["train"]')
    with pytest.raises(TermsteadyError, match=r"mirror gave no draft for \d+ of 180 lines, .* it is down"):
        prepared(path)
    down.clear()
    data, both = prepared(path)
    sources = (tmp_path / "train.en").read_text("utf-8").splitlines()
    drafts = [both.target.decode(data[index][0].ids.tolist()) for index in range(len(data))]
    assert drafts == [f"Der {source[::-1]}" for source in sources]
    assert sorted(answered) == sorted(set(sources))
