import json

import numpy as np
import pytest
import torch

from termsteady.cli import main
from termsteady.consistency.lattice import Fork, Path, cut
from termsteady.errors import TermsteadyError
from termsteady.languages import language
from termsteady.languages.text import Text
from termsteady.neural import export, repairer, translator
from termsteady.neural.drafts import Draft
from termsteady.neural.models.layout import Side
from termsteady.neural.search import Hypothesis, search
from termsteady.neural.settings import SearchSettings
from termsteady.neural.tokens import Tokens

G_TRANSFORMER = 'model.architecture = "g-transformer"', 'training.unit = "document"'
REPAIR = *G_TRANSFORMER, 'task = "repair"', 'lattice = { enabled = true, links = "diagonal" }'
PATHS = [Path("Anka", 0.75), Path("Cleo Falk", 0.25)]


@pytest.fixture
def trained(recipe, command, tmp_path):
    def train(*lines):
        command("train", recipe(*lines), "-o", tmp_path / "model")
        return tmp_path / "model"

    return train


@pytest.mark.parametrize(
    "lines",
    [
        (),
        ("search.int8 = false",),
        G_TRANSFORMER,
        ('model.architecture = "mega"', "vocabulary.joint = false"),
    ],
)
def test_each_segment_gets_one_text_and_blank_ones_stay(trained, lines, caplog):
    model = translator.load(trained(*lines, "training.instance_tokens = 20"))
    documents = [["Anka waits", " ", *["Boris 睡觉"] * 7], [], [""]]
    found = model.translate(documents)
    assert [[bool(text.strip()) for text in texts] for texts in found] == [
        [True, False, *[True] * 7],
        [],
        [False],
    ]
    assert model.languages == ("en", "de")
    assert "stopped at its length limit" in caplog.text  # four updates do not teach it to end


def test_a_segment_too_long_for_the_export_is_still_read_whole(trained, monkeypatch):
    model, searched = translator.load(trained()), []
    monkeypatch.setattr(export, "LONGEST", 30)
    monkeypatch.setattr(translator, "search", lambda *given: searched.extend(given[1]) or search(*given))
    assert all(model.translate([["Anka waits", "Anka waits " * 20, "Boris stays"]])[0])
    assert [len(source.ids) for source in searched] == [42]


@pytest.mark.parametrize("joint", [True, False])
def test_the_export_writes_what_the_network_does(made, joint):
    network, rng = made.network("transformer", vocabulary={"joint": joint}), np.random.default_rng(0)
    sources, greedy = [made.instance(rng, 1) for _ in range(30)], SearchSettings(beam=1)
    ours = [best.sentences for best in search(network, sources, greedy)]
    assert [best.sentences for best in export.Exported(network, "float32").search(sources, greedy)] == ours
    assert len({str(sentences) for sentences in ours}) > 5


def test_choosing_scores_each_path_as_a_full_pass_would(trained):
    model = repairer.load(trained(*REPAIR))
    draft = Text(["Boris wartet", "Anka bleibt"], language("de"))
    forks = [Fork((0, 1), "Edda", PATHS), Fork((2, 3), "Edda", PATHS)]
    first, second = model.choose(draft, forks)

    config, vocabularies, network = model.model
    source = Tokens.joined(
        [Draft.of(part, vocabularies).lattice(config.lattice) for part in cut(draft, forks)]
    )

    @torch.no_grad()
    def chances(*before):
        totals = []
        for path in PATHS:
            texts = [*before, f"{path.text} {'bleibt' if before else 'wartet'}"]
            sentences = [Tokens.sentence(vocabularies.target.encode(text)) for text in texts]
            labels, target = Tokens.joined(sentences).ids[1:], Tokens.joined((2 * sentences)[:2])
            scores = network.log_probabilities(network(Side.of([source], "cpu"), Side.of([target], "cpu")))
            totals.append(sum(scores[place, id] for place, id in enumerate(labels)))
        return torch.stack(totals).softmax(0).tolist()

    assert first == pytest.approx(chances(), rel=1e-3)
    assert second == pytest.approx(chances(f"{PATHS[np.argmax(first)].text} wartet"), rel=1e-3)


def test_a_long_document_gets_a_choice_for_every_fork_and_a_text_for_every_segment(trained):
    model = repairer.load(trained(*REPAIR, "training.instance_tokens = 40"))
    draft = Text(["Anka Anka", "", "wartet " * 60 + "Anka"] * 4, language("de"))
    forks = [
        Fork((at, at + 1), "Edda", PATHS) for at, word in enumerate(draft.lexemes) if word.text == "Anka"
    ]
    assert [sum(chances) for chances in model.choose(draft, forks)] == pytest.approx([1] * 12)
    assert model.choose(draft, []) == []
    assert [*map(bool, model.rewrite(draft, forks))] == [True, False, True] * 4


def test_rewriting_undoes_tokenising_and_lowercasing(trained, monkeypatch):
    model = repairer.load(trained(*REPAIR, "vocabulary = { moses = true, lowercase = true }"))
    draft = Text(
        ["Der Hund ,  den McAnka sah.", "„Wo ist Boris?“, rief der Hund.", "Boris bleibt."], language("de")
    )
    written = [draft.segments[0], "„wo ist mcanka?“, rief der hund.", "der hund bleibt."]
    sentences = [model.model.vocabularies.target.encode(text) for text in written]
    monkeypatch.setattr(translator, "search", lambda *_: [Hypothesis(sentences, 0, False)])
    assert model.rewrite(draft, []) == [
        draft.segments[0],
        "„Wo ist McAnka?“, rief der Hund.",
        "Der Hund bleibt.",
    ]


def test_a_model_for_another_job_or_language_is_refused(trained, tmp_path):
    folder = trained(*REPAIR)
    with pytest.raises(TermsteadyError, match="trained to repair, not to translate"):
        translator.load(folder)
    with pytest.raises(TermsteadyError, match="holds no trained model"):
        repairer.load(tmp_path)
    with pytest.raises(TermsteadyError, match="from en to de, but this one is from zh to de"):
        repairer.load(folder).require_languages("zh", "de")
    with pytest.raises(TermsteadyError, match="from en to de"):
        repairer.load(folder).choose(Text(["Bonjour"], language("fr")), [])


def test_a_damaged_model_names_its_file(trained):
    folder = trained()
    config = json.loads((folder / "config.json").read_text())
    faults = [
        ("config.json", json.dumps(config | {"version": 2}), "has version 2"),
        ("config.json", json.dumps(config | {"search": {"beam": 0}}), "config.json, search.beam"),
        ("config.json", json.dumps(config | {"model": {"width": 8}}), "does not fit"),
        ("config.json", '{"model_type": "marian"}', "a model of another program"),
        ("config.json", "{", "is not valid JSON"),
        ("joint.spm", "torn", "joint.spm is damaged"),
        ("model.safetensors", "torn", "Cannot read .*model.safetensors"),
    ]
    for name, text, message in faults:
        whole = (folder / name).read_bytes()
        (folder / name).write_text(text)
        with pytest.raises(TermsteadyError, match=message):
            translator.load(folder)
        (folder / name).write_bytes(whole)


@pytest.mark.parametrize("flags", [[], ["--rewrite"]])
def test_the_repair_command_uses_a_trained_model(trained, tmp_path, capsys, flags):
    source, draft, output = (tmp_path / name for name in ("story.en", "story.de", "fixed.de"))
    source.write_text("Edda waits here.\nThen Edda stays.\nThe dog sees Edda.\n")
    draft.write_text("Edda wartet hier.\nDann bleibt Etta.\nDer Hund sieht Edda.\n")
    arguments = [source, draft, "-o", output, "--from", "en", "--to", "de", "--edit-above", "0", "--json"]
    assert main(["repair", *map(str, arguments), "--model", str(trained(*REPAIR)), *flags]) == 0
    replaced = {edit["old"] for edit in json.loads(capsys.readouterr().out)["edits"]}
    # Barely trained, the model writes nonsense when it is free to, and can only swap names when it is not.
    assert replaced
    assert (replaced <= {"Edda", "Etta"}) == (not flags)
    assert len(output.read_text().splitlines()) == 3
