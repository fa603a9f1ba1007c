import json
import os
import subprocess
import sys

import pytest
import torch
from filelock import FileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from termsteady.neural.folder import read_weights
from termsteady.neural.models.layout import Side
from termsteady.neural.settings import Stage
from termsteady.neural.tokens import MASK, SPECIALS
from termsteady.neural.training import trainer
from termsteady.neural.training.learner import Learner, learning_rate, with_dropped_words

TWO_STAGES = (
    'task = "repair"',
    'model.architecture = "g-transformer"',
    'lattice = { enabled = true, links = "diagonal", frequent_words = 0 }',
    "training = { word_dropout = 0.1, instance_tokens = 60, batch_tokens = 300, validate_every = 3 }",
    'stages.pretrain = { unit = "pseudo-document", group_only = true, batches_per_update = 3 }',
    'stages.finetune = { unit = "document", best_by = "bleu", max_updates = 7, clip = 1.0 }',
    "search = { beam = 2, length_margin = 1, length_ratio = 0.5 }",
)


def validations(folder, stage="only"):
    return json.loads((folder / "stages" / stage / "validations.json").read_text())


def results(folder):
    return [
        (folder / name).read_bytes() for name in ("model.safetensors", "stages/finetune/validations.json")
    ]


def test_the_schedules():
    assert [learning_rate(Stage(), n) for n in (2000, 4000, 16_000)] == pytest.approx([2.5e-4, 5e-4, 2.5e-4])
    linear = Stage(schedule="linear", initial_rate=1e-4, max_updates=104_000)
    rates = [learning_rate(linear, n) for n in (2000, 4000, 54_000, 104_000)]
    assert rates == pytest.approx([3e-4, 5e-4, 2.5e-4, 0], abs=1e-8)


def test_word_dropout_spares_special_tokens(made):
    side = Side.of([source for source, _ in made.pairs(0, count=500)], "cpu")
    torch.manual_seed(0)
    masked = with_dropped_words(side, 0.3).ids == MASK
    assert not masked[side.ids < SPECIALS].any()
    assert float(masked[side.ids >= SPECIALS].float().mean()) == pytest.approx(0.3, abs=0.03)


def test_a_run_that_is_killed_or_out_of_time_resumes_to_the_same_bytes(
    recipe, command, tmp_path, monkeypatch
):
    path, out = recipe(*TWO_STAGES), tmp_path / "broken"
    command("train", path, "-o", tmp_path / "whole")
    assert "Time is up" in command("train", path, "-o", out, "--minutes", 0)
    assert read_weights(out)  # even this leaves a model

    save, calls = trainer.checkpoint.save, []

    def killed_at_every_other_checkpoint(*arguments):
        calls.append(arguments)
        if len(calls) % 2:
            raise KeyboardInterrupt
        save(*arguments)

    monkeypatch.setattr(trainer.checkpoint, "save", killed_at_every_other_checkpoint)
    for _ in range(5):
        command("train", path, "-o", out, status=130)
    command("train", path, "-o", out)
    assert results(out) == results(tmp_path / "whole")


def test_two_processes_train_the_model_that_one_does(recipe, command, tmp_path):
    for name in ("en", "de", "draft.de", "docs"):  # a second corpus is a second chunk to share out
        (tmp_path / f"more.{name}").write_bytes((tmp_path / f"dev.{name}").read_bytes())
    arguments = ["train", recipe(*TWO_STAGES), "--set", 'training.train=["train", "more"]', "-o"]
    printed = command(*arguments, tmp_path / "one")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "-m", "termsteady"]
    environment = (
        os.environ
        | {"OMP_NUM_THREADS": "1"}
        | ({"GLOO_SOCKET_IFNAME": "lo"} if sys.platform == "linux" else {})
    )
    run = subprocess.run(
        [*torchrun, *arguments, tmp_path / "two"], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert len(run.stdout.splitlines()) == len(printed.splitlines())

    def data(folder):
        return {path.relative_to(folder): path.read_bytes() for path in folder.glob("prepared/*/*")}

    assert data(tmp_path / "two") == data(tmp_path / "one")
    one, two = (validations(tmp_path / name, "finetune") for name in ("one", "two"))
    assert two == [pytest.approx(figures, rel=1e-4) for figures in one]
    one, two = (read_weights(tmp_path / name)["embedding.weight"] for name in ("one", "two"))
    torch.testing.assert_close(one, two, atol=1e-5, rtol=0)


def test_loaded_parameters_learn_at_a_fifth_of_the_rate(recipe, command, tmp_path):
    command("train", recipe(name="sentence"), "-o", tmp_path / "sentence")
    path = recipe(
        'start_from = "sentence"', 'model.architecture = "g-transformer"', 'training.unit = "document"'
    )
    command(
        "train", path, "-o", tmp_path / "out", "--set", "training.max_updates=1", "--set", "training.warmup=1"
    )
    before, after = read_weights(tmp_path / "sentence"), read_weights(tmp_path / "out")
    # Adam's first step moves a parameter by the rate itself, and a gate's bias starts at 0.
    name = "encoder.0.main.output.weight"
    assert float((after[name] - before[name]).abs().max()) == pytest.approx(1e-4, rel=0.01)
    assert float(after["encoder.0.gate.bias"].abs().max()) == pytest.approx(5e-4, rel=0.01)
    assert "has no place" in command(
        "train", path, "-o", tmp_path / "wide", "--set", "model.width=32", status=2
    )
    printed = command("train", path, "-o", tmp_path / "low", "--set", "vocabulary.lowercase=true", status=2)
    assert "whose vocabulary.lowercase is False" in printed


def test_a_needed_recipe_is_trained_once_and_its_drafts_are_shared(recipe, command, tmp_path, monkeypatch):
    recipe("search.length_margin = 1", name="sentence")
    path, shared = recipe('task = "repair"', 'drafts_from = "sentence.toml"'), tmp_path / "runs"
    (tmp_path / "train.draft.de").unlink()
    command("train", path, "-o", shared / "a", "--shared", shared)
    assert read_weights(shared / "sentence")
    monkeypatch.delattr("termsteady.neural.translator.load")
    monkeypatch.delattr(Learner, "update")
    command("prepare", path, "-o", shared / "b", "--shared", shared, "--set", "vocabulary.lowercase=true")
    printed = command("train", path, "-o", shared / "c", "--set", f"drafts_from={path}", status=2)
    assert "leads back" in printed


@pytest.mark.parametrize("figure", ["loss", "bleu"])
def test_training_stops_when_patience_ends_and_keeps_the_best(recipe, command, tmp_path, monkeypatch, figure):
    merits, weights = iter([1, 3, 2, 4, 1, 3, 9]), []

    def validate(model, *_):
        weights.append(model.network.embedding.weight.detach().clone())
        return {"loss": -next(merits)} if figure == "loss" else {"loss": len(weights), "bleu": next(merits)}

    monkeypatch.setattr(trainer, "validate", validate)
    path = recipe(
        f'training = {{ best_by = "{figure}", patience = 2, validate_every = 2, max_updates = 99 }}'
    )
    assert "12 updates; best at 8" in command("train", path, "-o", tmp_path / "out")
    assert torch.equal(read_weights(tmp_path / "out")["embedding.weight"], weights[3])
    curves = EventAccumulator(str(tmp_path / "out/stages/only/curves")).Reload()
    assert [event.step for event in curves.Scalars(f"valid/{figure}")] == [2, 4, 6, 8, 10, 12]
    assert curves.Scalars("train/loss")


def test_each_epoch_is_validated_and_word_dropout_ends_with_its_epochs(
    recipe, command, tmp_path, monkeypatch
):
    rates = []
    monkeypatch.setattr(
        "termsteady.neural.training.learner.with_dropped_words", lambda side, rate: rates.append(rate) or side
    )
    settings = (
        "max_epochs = 3, max_updates = 99, batch_tokens = 9999, word_dropout = 0.2, word_dropout_epochs = 2"
    )
    command("train", recipe(f"training = {{ {settings} }}"), "-o", tmp_path / "out")
    assert [figures["updates"] for figures in validations(tmp_path / "out")] == [1, 2, 3]
    assert rates[::2] == [0.2, 0, 0.2, 0, 0, 0]  # training and validation in turn


@pytest.mark.parametrize("architecture", ["g-transformer", "mega"])
def test_mixed_precision_stays_near_full_precision(recipe, command, tmp_path, architecture):
    path, losses = recipe(f'model.architecture = "{architecture}"', "training.rate = 0.01"), []
    for precision in ("float32", "bfloat16", "float16"):
        command("train", path, "-o", tmp_path / precision, "--set", f"training.precision={precision}")
        losses.append(validations(tmp_path / precision)[-1]["loss"])
    assert len(set(losses)) == 3
    assert losses == pytest.approx([losses[0]] * 3, rel=0.02)


def test_what_cannot_go_on_is_refused(recipe, command, tmp_path):
    arguments = "train", recipe(), "-o", tmp_path / "out"
    command(*arguments, "--minutes", 0)
    assert "rate was 0.0005 and is now 0.1" in command(*arguments, "--set", "training.rate=0.1", status=2)
    with FileLock(tmp_path / "out" / ".lock"):
        assert "Another run is using" in command(*arguments, status=2)
    (tmp_path / "dev.de").write_text("anders\n" * 24)
    assert "the data has changed" in command(*arguments, status=2)
    (tmp_path / "out/stages/only/checkpoint.safetensors").write_bytes(b"torn")
    assert "Delete it to train that stage anew" in command(*arguments, status=2)
    assert "already holds a model" in command(*arguments[:3], tmp_path / "out/stages/only", status=2)
    assert "Cannot use" in command(*arguments[:3], tmp_path / "dev.de", status=2)
    assert "diverged" in command(*arguments[:3], tmp_path / "wild", "--set", "training.rate=1e30", status=2)
