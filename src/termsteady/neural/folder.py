"""A trained model, and the folder that holds it."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
import torch
from pydantic import ValidationError
from safetensors import SafetensorError

from termsteady.errors import TermsteadyError
from termsteady.files import read_bytes, write_folder_atomically
from termsteady.neural.cluster import best_device
from termsteady.neural.models.network import Network
from termsteady.neural.settings import Config
from termsteady.neural.tokens import Tokens
from termsteady.neural.vocabulary import Vocabularies
from termsteady.packing import pack

CONFIG, WEIGHTS = Path("config.json"), Path("model.safetensors")
_FORMAT, _VERSION = "termsteady-model", 1


class Model(NamedTuple):
    config: Config
    vocabularies: Vocabularies
    network: Network

    @classmethod
    def new(cls, config: Config, vocabularies: Vocabularies) -> "Model":
        return cls(config, vocabularies, Network(config, vocabularies.source.size, vocabularies.target.size))

    @classmethod
    def load(cls, folder: Path, task: str | None = None) -> "Model":
        config = read_config(folder, task)
        vocabularies = Vocabularies.read(folder, config)
        with torch.device("meta"):  # random weights would only be overwritten
            model = cls.new(config, vocabularies)
        try:
            model.network.load_state_dict(read_weights(folder), assign=True)
        except RuntimeError:
            raise TermsteadyError(
                f"{folder / WEIGHTS} does not fit the {CONFIG} and vocabulary beside it. Copy them again."
            ) from None
        model.network.to(best_device()).eval()
        return model

    def save(self, folder: Path) -> None:
        config = {"format": _FORMAT, "version": _VERSION, **self.config.model_dump()}
        files = {
            WEIGHTS: safetensors.torch.save(self.network.state_dict()),
            **self.vocabularies.files(self.config),
            CONFIG: json.dumps(config, indent=2).encode() + b"\n",  # last: it marks the folder as a model
        }
        write_folder_atomically(folder, files)

    def instances(
        self, segments: Sequence[str], sources: Sequence[Tokens]
    ) -> Iterator[tuple[list[int], Tokens]]:
        """Which of a document's segments are read together, and their tokens. Blank ones are left out."""
        filled = (index for index, segment in enumerate(segments) if segment.strip())
        for run in pack(filled, lambda index: len(sources[index].ids), self.config.packing.instance_limit):
            yield run, Tokens.joined([sources[index] for index in run])


def read_config(folder: Path, task: str | None = None) -> Config:
    path, advice = folder / CONFIG, "Name a folder that `termsteady train` wrote."
    if not path.is_file():
        raise TermsteadyError(f"{folder} holds no trained model: it has no {CONFIG}. {advice}")
    try:
        stored = json.loads(read_bytes(path))
    except ValueError:
        raise TermsteadyError(f"{path} is not valid JSON. Copy or train the model again.") from None
    if not isinstance(stored, dict) or stored.pop("format", None) != _FORMAT:
        raise TermsteadyError(f"{folder} holds a model of another program. {advice}")
    if (version := stored.pop("version", None)) != _VERSION:
        raise TermsteadyError(
            f"{path} has version {version}, but this release reads version {_VERSION}. Upgrade termsteady."
        )
    try:
        config = Config.model_validate(stored)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "settings"
        raise TermsteadyError(f"{path}, {place}: {fault['msg']}. Correct it there.") from None
    if task and config.task != task:
        raise TermsteadyError(
            f"The model in {folder} was trained to {config.task}, not to {task}. "
            f'Name one whose recipe has task = "{task}".'
        )
    return config


def read_weights(folder: Path) -> dict[str, torch.Tensor]:
    try:
        return safetensors.torch.load_file(folder / WEIGHTS)
    except (OSError, SafetensorError) as error:
        raise TermsteadyError(f"Cannot read {folder / WEIGHTS} ({error}). Copy or train it again.") from None
