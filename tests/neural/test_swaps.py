import random
from collections import Counter

import torch

from termsteady.languages import language
from termsteady.languages.text import Text
from termsteady.neural.cluster import Cluster
from termsteady.neural.data import links, phrases
from termsteady.neural.data.swaps import swapped
from termsteady.neural.jobs import Job
from termsteady.neural.settings import LatticeSettings

SWAPS = 'task = "repair"', 'swaps = { corpora = ["train"], share = 0.5 }', 'training.unit = "document"'
TABLE = 'lattice.links = "diagonal"', "lattice.frequent_words = 0"


def prepared(path, **overrides):
    ((train, _),) = Job(path, path.parent / "out", Cluster(torch.device("cpu")), overrides).prepare().values()
    return [train[index] for index in range(len(train))]


def test_a_whole_rendering_gives_way_to_another_by_its_count(tmp_path):
    counts = [("sturm", "dust storm", "dust storm", 2), ("sturm", "storm", "storm", 30)]
    counts += [("sturm", "gale", "gale", 10), ("hund", "dog", "dog", 9)]
    phrases.write_table(tmp_path / "table", counts, LatticeSettings(frequent_words=0))
    source = Text(["Sturm und Hund", "Der Sturm", "Ein Hund"], language("de"))
    reference = Text(["Dust storms and a dog", "The breeze", "A storm dog"], language("en"))
    drafts = [swapped(tmp_path / "table", source, reference, 0.5, random.Random(n)) for n in range(400)]
    assert {tuple(draft[1:]) for draft in drafts} == {("The breeze", "A storm dog")}
    seen = Counter(draft[0].removesuffix(" and a dog") for draft in drafts)
    assert [text for text, _ in seen.most_common()] == ["Dust storms", "Storm", "Gale"]
    assert 160 < seen["Dust storms"] < 240


def test_systems_with_and_without_a_lattice_get_the_same_drafts(recipe, tmp_path, monkeypatch):
    for path in tmp_path.glob("*.draft.de"):
        path.unlink()
    path = recipe(*SWAPS, *TABLE)
    plain = prepared(path)
    assert any(source.ids.tolist() != target.ids.tolist() for source, target in plain)
    assert all(a.ids.tolist() == b.ids.tolist() for a, b in prepared(path, **{"swaps.share": 0.0}))
    monkeypatch.setattr(links, "real_forks", lambda documents, _: [[] for _ in documents])
    forkless = prepared(path, **{"lattice.enabled": True})
    assert [source.ids.tolist() for source, _ in forkless] == [source.ids.tolist() for source, _ in plain]


def test_an_ablation_does_not_link_the_words_again(recipe, monkeypatch):
    path = recipe(*SWAPS, *TABLE, "lattice.enabled = true")
    full = prepared(path)
    monkeypatch.delattr(links, "real_forks")
    shorter = prepared(path, **{"lattice.trigger": False})
    assert sum(len(source.ids) for source, _ in shorter) < sum(len(source.ids) for source, _ in full)
    assert min(source.weights.min() for source, _ in shorter) < 1


def test_drafts_have_one_origin(recipe, command):
    path = recipe(*SWAPS, 'drafts_engine = "other"')
    assert "swaps.corpora makes the drafts" in command("train", path, "--dry-run", status=2)
