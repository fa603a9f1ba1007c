"""What `prepare` and `train` do with a recipe: the models that it needs, its data, and its stages in turn."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from termsteady.errors import TermsteadyError
from termsteady.neural.cluster import Cluster
from termsteady.neural.data.dataset import Dataset
from termsteady.neural.data.prepare import Preparation
from termsteady.neural.data.workshop import Workshop, digest
from termsteady.neural.folder import CONFIG, WEIGHTS, Model, read_config, read_weights
from termsteady.neural.models.network import Network
from termsteady.neural.recipe import leaves, read_recipe
from termsteady.neural.settings import Design, Recipe
from termsteady.neural.training import checkpoint
from termsteady.neural.training.checkpoint import Progress
from termsteady.neural.training.learner import Learner
from termsteady.neural.training.trainer import CHECKPOINT, Trainer

_INHERITED = ("files.folder", "source_language", "target_language")  # the overrides that reach needed recipes


class OutOfTime(Exception):
    """The time budget ended in the given stage. The same job goes on from there."""


@dataclass(frozen=True)
class Job:
    recipe_path: Path
    output: Path
    cluster: Cluster
    overrides: Mapping[str, Any] = field(default_factory=dict)
    shared: Path | None = None
    """For prepared data and needed models, if not `output`."""
    deadline: float = math.inf
    """By `time.monotonic()`."""
    needed_by: tuple[Path, ...] = ()

    def recipe(self) -> Recipe:
        return read_recipe(self.recipe_path, self.overrides)

    def sizes(self) -> dict[str, int]:
        """The parameters of each stage's model, if the vocabularies reach their full size."""
        recipe, size = self.recipe(), self.recipe().vocabulary.size
        with torch.device("meta"):
            networks = {
                name: Network(recipe.config(stage), size, size) for name, stage in recipe.plan.items()
            }
        return {name: sum(p.numel() for p in network.parameters()) for name, network in networks.items()}

    def prepare(self) -> dict[str, tuple[Dataset, Dataset]]:
        """Each stage's training and validation data."""
        recipe = self.recipe()
        with self._claimed():
            preparation, _ = self._preparation(recipe)
            return {name: preparation.datasets(stage) for name, stage in recipe.plan.items()}

    def train(self) -> dict[str, Progress]:
        """Trains or resumes, and leaves the last stage's best model in `output`."""
        recipe, results = self.recipe(), {}
        with self._claimed():
            for name in recipe.plan:  # before any long work
                self._progress(name, _identity(recipe, name))
            preparation, start = self._preparation(recipe)
            datasets = {name: preparation.datasets(stage) for name, stage in recipe.plan.items()}
            for number, (name, stage) in enumerate(recipe.plan.items()):
                inputs = {
                    "the data": [data.folder.name for data in datasets[name]],
                    "the model that it starts from": start and digest((start / WEIGHTS).read_bytes()),
                }
                folder = self.output / "stages" / name
                results[name] = progress = self._progress(name, _identity(recipe, name) | inputs)
                if not progress.finished:
                    torch.manual_seed(recipe.seed + number)
                    model = Model.new(recipe.config(stage), preparation.vocabularies)
                    loaded = _load_into(model.network, start) if start else set()
                    learner = Learner(model.network.to(self.cluster.device), stage, self.cluster, loaded)
                    if progress.updates:
                        checkpoint.restore(folder / CHECKPOINT, learner)
                    Trainer(folder, model, learner, progress, [recipe.seed, number]).run(
                        *datasets[name], self.deadline
                    )
                start = folder
                if not progress.finished:
                    break
            self.cluster.alone(lambda: _publish(folder, self.output, recipe))
        if not progress.finished:
            raise OutOfTime(f"{folder}, update {progress.updates}")
        return results

    def _preparation(self, recipe: Recipe) -> tuple[Preparation, Path | None]:
        start = self._model(recipe, "start_from", recipe.start_from)
        drafter = self._model(recipe, "drafts_from", recipe.drafts_from)
        workshop = Workshop((self.shared or self.output) / "prepared", self.cluster)
        return Preparation(recipe, workshop, start, drafter), start

    def _model(self, recipe: Recipe, key: str, name: str) -> Path | None:
        """The folder of a model that the recipe needs. If it names a recipe, that is trained first."""
        if not name:
            return None
        path = Path(name)
        if path.suffix != ".toml":
            self._require_fit(recipe, key, read_config(path), path)
            return path
        chain, shared = (*self.needed_by, self.recipe_path.resolve()), self.shared or self.output
        if path.resolve() in chain:
            raise TermsteadyError(f"{self.recipe_path}: {key} leads back to {path}. Name another model.")
        overrides = {name: value for name, value in self.overrides.items() if name in _INHERITED}
        job = replace(
            self,
            recipe_path=path,
            output=shared / path.stem,
            overrides=overrides,
            shared=shared,
            needed_by=chain,
        )
        self._require_fit(recipe, key, job.recipe(), path)
        job.train()
        return job.output

    def _require_fit(self, recipe: Recipe, key: str, other: Design, path: Path) -> None:
        needs = {"source_language": recipe.source_language, "target_language": recipe.target_language}
        if key == "start_from":  # its vocabulary is taken over
            names = ("joint", "moses", "lowercase")
            needs |= {f"vocabulary.{name}": getattr(recipe.vocabulary, name) for name in names}
        if key == "drafts_from" or not recipe.vocabulary.joint:
            needs["task"] = recipe.task if key == "start_from" else "translate"
        found = _dotted(other.model_dump())
        for name, value in needs.items():
            if found[name] != value:
                raise TermsteadyError(
                    f"{self.recipe_path}: {key} names {path}, whose {name} is {found[name]!r}, "
                    f"not {value!r}. Name another model."
                )

    def _progress(self, stage: str, identity: dict[str, Any]) -> Progress:
        path = self.output / "stages" / stage / CHECKPOINT
        if not self.cluster.agree(path.exists()):
            return Progress(identity)
        progress = checkpoint.read_progress(path)
        for key, value in identity.items():
            if (old := progress.identity.get(key, value)) != value:
                change = f"{key} has changed" if " " in key else f"{key} was {old!r} and is now {value!r}"
                raise TermsteadyError(
                    f"{path.parent} cannot be resumed with {self.recipe_path}: {change}. "
                    "Undo that, or train into a new folder."
                )
        return progress

    @contextmanager
    def _claimed(self) -> Iterator[None]:
        """Keeps other runs out of the output folder, and explains what the disk or the GPU refuses."""
        lock = FileLock(self.output / ".lock", timeout=0)
        try:
            self.output.mkdir(parents=True, exist_ok=True)
            if (self.output / CONFIG).exists() and not (self.output / "stages").exists():
                raise TermsteadyError(f"{self.output} already holds a model. Train into another folder.")
            self.cluster.alone(lock.acquire)
            yield
        except Timeout:
            raise TermsteadyError(
                f"Another run is using {self.output}. Wait for it, or pick another folder."
            ) from None
        except torch.OutOfMemoryError:
            raise TermsteadyError(
                f"{self.recipe_path}: the GPU is full. Halve batch_tokens and double batches_per_update."
            ) from None
        except OSError as error:
            raise TermsteadyError(
                f"Cannot use {error.filename or self.output}: {error.strerror}. "
                "Check the folder and its free space, or write elsewhere."
            ) from None
        finally:
            lock.release()


def deadline_in(minutes: float | None) -> float:
    return math.inf if minutes is None else time.monotonic() + 60 * minutes


def _dotted(table: Mapping[str, Any]) -> dict[str, Any]:
    return {".".join(key): value for key, value in leaves(table)}


def _identity(recipe: Recipe, stage: str) -> dict[str, Any]:
    """The settings that shape a stage's result."""
    settings = recipe.model_dump(include={*Design.model_fields, "seed"})
    if recipe.stages[stage].best_by != "bleu":
        del settings["search"]
    return _dotted(settings | {"stages": {stage: recipe.stages[stage].model_dump()}})


def _load_into(network: Network, folder: Path) -> set[str]:
    """Loads a model's weights, and returns their names. The network may have more: global attention."""
    weights, own = read_weights(folder), network.state_dict()
    for name, tensor in weights.items():
        if name not in own or own[name].shape != tensor.shape:
            raise TermsteadyError(
                f"The model in {folder} cannot be trained further by this recipe: its {name} has no place. "
                "Give both the same [model] sizes, and at least as many global layers to the later one."
            )
    network.load_state_dict(weights, strict=False)
    return set(weights)


def _publish(stage: Path, output: Path, recipe: Recipe) -> None:
    model = Model.load(stage)
    model._replace(config=model.config.model_copy(update={"search": recipe.search})).save(output)
