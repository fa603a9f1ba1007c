"""All that a stage needs in order to go on, in one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
from safetensors import SafetensorError, safe_open

from termsteady.errors import TermsteadyError
from termsteady.files import write_atomically
from termsteady.neural.training.learner import Learner

_VERSION = "1"


@dataclass
class Progress:
    identity: dict[str, Any]
    """The settings and data that the stage began with, by dotted key."""
    updates: int = 0
    epoch: int = 0
    epoch_updates: int = 0
    tokens: int = 0
    validations: list[dict[str, float]] = field(default_factory=list)
    best: int | None = None
    """Which of the validations was best."""
    finished: bool = False


def save(path: Path, learner: Learner, progress: Progress) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in learner.network.state_dict().items()}
    for index, moments in learner.optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in moments.items()}
    notes = {"progress": asdict(progress), "scaler": learner.scaler.state_dict()}
    metadata = {"version": _VERSION} | {name: json.dumps(note) for name, note in notes.items()}
    # A finished stage is never taken up again, and its best model is stored apart.
    write_atomically(path, safetensors.torch.save({} if progress.finished else tensors, metadata))


def read_progress(path: Path) -> Progress:
    return Progress(**json.loads(_metadata(path)["progress"]))


def restore(path: Path, learner: Learner) -> None:
    weights = {}
    optimizer = learner.optimizer.state_dict()
    for key, tensor in safetensors.torch.load_file(path).items():
        match key.split("/"):
            case ["network", name]:
                weights[name] = tensor
            case ["optimizer", index, name]:
                optimizer["state"].setdefault(int(index), {})[name] = tensor.clone()
    learner.network.load_state_dict(weights)
    learner.optimizer.load_state_dict(optimizer)
    if scaler := json.loads(_metadata(path)["scaler"]):
        learner.scaler.load_state_dict(scaler)


def _metadata(path: Path) -> dict[str, str]:
    try:
        with safe_open(path, "pt") as file:
            metadata: dict[str, str] = file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise TermsteadyError(f"Cannot read {path} ({error}). Delete it to train that stage anew.") from None
    if metadata.get("version") != _VERSION:
        raise TermsteadyError(f"{path} is from another release of termsteady. Resume with that one.")
    return metadata
