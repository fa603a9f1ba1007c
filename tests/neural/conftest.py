import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from termsteady.cli import main
from termsteady.neural.data import toys
from termsteady.neural.models.network import Network
from termsteady.neural.settings import Design
from termsteady.neural.tokens import SPECIALS, Tokens

ARCHITECTURES = {
    "transformer": {},
    "g-transformer": {"architecture": "g-transformer", "global_layers": 1},
    "group-only": {"architecture": "g-transformer", "global_layers": 0},
    "pointer": {"pointer": True},
    "g-pointer": {"architecture": "g-transformer", "pointer": True, "pointer_follows": True},
    "mega": {"architecture": "mega", "max_distance": 6},
    "chunked-mega": {"architecture": "mega", "chunk": 3},
}
TINY = {"width": 16, "heads": 2, "feed_forward": 24, "encoder_layers": 2, "decoder_layers": 2}
TINY |= {"key_width": 8, "value_width": 12, "ema_order": 3}


@pytest.fixture(scope="package", autouse=True)
def one_thread():
    """Models this small only lose time on more."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


def random_network(kind, size=20, **design):
    torch.manual_seed(0)
    settings = Design(source_language="en", target_language="de", model=TINY | ARCHITECTURES[kind], **design)
    network = Network(settings, size, size).eval()
    for parameter in network.parameters():  # MEGA starts so near zero that faults would not show
        parameter.data += 0.3 * torch.randn_like(parameter)
    return network


def random_instance(rng, sentences, size=20):
    return Tokens.joined(
        [Tokens.sentence(rng.integers(SPECIALS, size, rng.integers(1, 7))) for _ in range(sentences)]
    )


def random_pairs(seed, count=3, size=20):
    rng = np.random.default_rng(seed)
    return [(random_instance(rng, n, size), random_instance(rng, n, size)) for n in rng.integers(1, 4, count)]


@pytest.fixture(scope="session")
def made():
    return SimpleNamespace(network=random_network, instance=random_instance, pairs=random_pairs)


@pytest.fixture(scope="module", params=ARCHITECTURES)
def network(request):
    return random_network(request.param)


@pytest.fixture
def command(capsys):
    """Runs the command, and returns what it printed: its results, or with `status=2` its message."""

    def run(*arguments, status=0):
        found = main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed.err if status else printed.out

    return run


@pytest.fixture
def recipe(tmp_path):
    """Writes a tiny recipe over plain files that hold a little of the toy corpus of names."""
    lines = list(toys.lines("names.valid"))
    for name, part in {"train": lines[:180], "dev": lines[180:204]}.items():
        for suffix, column in zip(("docs", "en", "de", "draft.de"), zip(*part, strict=True), strict=True):
            (tmp_path / f"{name}.{suffix}").write_text("\n".join(column) + "\n", "utf-8")
    settings = {"source_language": "en", "target_language": "de", "files.folder": ".", "vocabulary.size": 400}
    settings |= {f"model.{key}": value for key, value in TINY.items()}
    training = {"train": ["train"], "valid": ["dev"], "batch_tokens": 100, "warmup": 2, "max_updates": 4}
    settings |= {f"training.{key}": value for key, value in training.items()}
    (tmp_path / "tiny.toml").write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in settings.items()))

    def write(*lines, name="recipe"):
        stages = [] if any("stages." in line for line in lines) else ["[stages.only]"]
        path = tmp_path / f"{name}.toml"
        path.write_text("\n".join(['extends = "tiny.toml"', *lines, *stages]), "utf-8")
        return path

    return write
