"""Trains one stage: the loop over updates, with validation, early stopping and checkpoints."""

import json
import math
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from termsteady.errors import TermsteadyError
from termsteady.files import write_atomically
from termsteady.neural.data.dataset import Dataset
from termsteady.neural.folder import Model
from termsteady.neural.training import checkpoint
from termsteady.neural.training.checkpoint import Progress
from termsteady.neural.training.learner import Learner, learning_rate
from termsteady.neural.training.validation import validate
from termsteady.packing import pack

CHECKPOINT = "checkpoint.safetensors"
_CHECKPOINT_SECONDS = 300
_CURVE_UPDATES = 10


class Trainer:
    """`folder` receives the stage's best model, its checkpoint and its curves."""

    def __init__(
        self, folder: Path, model: Model, learner: Learner, progress: Progress, seed: list[int]
    ) -> None:
        self.folder, self.model, self.learner, self.progress, self.seed = (
            folder,
            model,
            learner,
            progress,
            seed,
        )
        self.stage, self.cluster = learner.stage, learner.cluster
        self._curves: SummaryWriter | None = None
        self._saved = time.monotonic()

    def run(self, train: Dataset, valid: Dataset, deadline: float) -> None:
        """Trains until the stage is finished, or until `time.monotonic()` passes the deadline."""
        progress, stage, cluster = self.progress, self.stage, self.cluster
        with ExitStack() as stack:
            if cluster.leads:
                self.folder.mkdir(parents=True, exist_ok=True)
                # Points that a killed run wrote after its last checkpoint are dropped.
                curves = SummaryWriter(str(self.folder / "curves"), purge_step=progress.updates + 1)
                self._curves = stack.enter_context(curves)
            hidden = None if cluster.leads else True
            bar = tqdm(
                desc=self.folder.name, total=stage.max_updates, initial=progress.updates, disable=hidden
            )
            stack.enter_context(bar)
            for batches, ends_epoch in self._updates(train):
                bar.set_postfix(self._learn(train, batches), refresh=False)
                bar.update()
                if ends_epoch:
                    progress.epoch, progress.epoch_updates = progress.epoch + 1, 0
                progress.finished = (
                    progress.updates == stage.max_updates or progress.epoch == stage.max_epochs
                )
                due = progress.updates % stage.validate_every == 0 if stage.validate_every else ends_epoch
                if due := due or progress.finished:
                    self._validate(valid)
                late = cluster.agree(time.monotonic() >= deadline)
                if cluster.leads and (due or late or time.monotonic() > self._saved + _CHECKPOINT_SECONDS):
                    if (
                        late and progress.best is None
                    ):  # there is a model to use even before the first validation
                        self.model.save(self.folder)
                    checkpoint.save(self.folder / CHECKPOINT, self.learner, progress)
                    self._saved = time.monotonic()
                if late or progress.finished:
                    break
        cluster.wait()

    def _updates(self, train: Dataset) -> Iterator[tuple[list[list[int]], bool]]:
        """The batches of each update from where the stage stands, and whether it is the last of its epoch."""
        stage = self.stage
        while True:
            batches = train.batches(stage.batch_tokens, [*self.seed, self.progress.epoch], stage.batch_side)
            updates = islice(
                pack(batches, lambda _: 1, stage.batches_per_update), self.progress.epoch_updates, None
            )
            update = next(updates, None)
            while update:
                following = next(updates, None)
                yield update, not following
                update = following

    def _learn(self, train: Dataset, batches: list[list[int]]) -> dict[str, float]:
        progress, started = self.progress, time.perf_counter()
        tokens = sum(map(train.target_tokens, batches))
        progress.updates += 1
        progress.epoch_updates += 1
        progress.tokens += tokens
        mine = self.learner.update(train, batches, progress.updates, self.seed, progress.epoch)
        (loss,) = self.cluster.total([mine])
        self._require_finite(loss)
        figures = {"loss": loss, "tokens_per_second": tokens / (time.perf_counter() - started)}
        if progress.updates % _CURVE_UPDATES == 0:
            self._plot("train", figures | {"rate": learning_rate(self.stage, progress.updates)})
        return figures

    def _validate(self, valid: Dataset) -> None:
        progress, key = self.progress, self.stage.best_by
        figures = validate(self.model, self.learner, valid)
        self._require_finite(figures["loss"])
        progress.validations.append({"updates": progress.updates, "tokens": progress.tokens, **figures})
        # Early on BLEU may stay at 0 while the model learns, so the loss settles ties.
        merits = [(one.get("bleu", 0), -one["loss"]) for one in progress.validations]
        progress.best = merits.index(max(merits))
        since_best = len(merits) - 1 - progress.best
        progress.finished |= since_best >= self.stage.patience
        if self.cluster.leads:
            if not since_best:
                self.model.save(self.folder)
            write_atomically(
                self.folder / "validations.json", json.dumps(progress.validations, indent=1).encode()
            )
            self._plot("valid", figures)
            mark = "" if since_best else " (best)"
            tqdm.write(
                f"{self.folder.name}, update {progress.updates}: {key} {figures[key]:.4f}{mark}", sys.stderr
            )

    def _plot(self, part: str, figures: dict[str, float]) -> None:
        if self._curves:
            for name, value in figures.items():
                self._curves.add_scalar(f"{part}/{name}", value, self.progress.updates)

    def _require_finite(self, loss: float) -> None:
        if not math.isfinite(loss):
            raise TermsteadyError(
                f"Stage {self.folder.name} diverged at update {self.progress.updates}: the loss is {loss}. "
                "Lower its rate, lengthen its warmup or set clip, and train into a new folder."
            )
