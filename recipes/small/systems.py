"""Trains the small recipes and runs them on test sets. Nothing that was finished is done again."""

import json
import statistics
import sys
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from corpora import Documents, TestSet
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from termsteady import Options, check_lines
from termsteady.neural import translator
from termsteady.neural.cluster import Cluster, best_device
from termsteady.neural.data.workshop import Workshop, digest
from termsteady.neural.folder import CONFIG, WEIGHTS, read_weights
from termsteady.neural.jobs import Job
from termsteady.neural.training.checkpoint import Progress

_RECIPES = Path(__file__).parent


class Trained(NamedTuple):
    name: str
    languages: tuple[str, str]
    stage: str
    folder: Path
    progress: Progress

    def identity(self) -> str:
        return digest(*((self.folder / name).read_bytes() for name in (CONFIG, WEIGHTS)))

    def parameters(self) -> int:
        return sum(tensor.numel() for tensor in read_weights(self.folder).values())

    def loss(self) -> float:
        return self.progress.validations[self.progress.best or 0]["loss"]

    def tokens_per_second(self) -> float | None:
        """The median over the updates that the trainer recorded, if there are any."""
        events = EventAccumulator(str(self.folder / "stages" / self.stage / "curves")).Reload()
        tag = "train/tokens_per_second"
        if tag not in events.Tags()["scalars"]:
            return None
        return float(statistics.median(event.value for event in events.Scalars(tag)))


@dataclass
class Systems:
    data: Path
    folder: Path
    overrides: Mapping[str, Any]
    aligner: Any
    trained: dict[Path, Trained] = field(default_factory=dict)

    def train(self, name: str, languages: tuple[str, str]) -> Trained:
        shared = self.folder / "-".join(languages)
        if (folder := shared / name) not in self.trained:
            overrides = {**self.overrides, "files.folder": str(self.folder / "data")}
            overrides |= {"source_language": languages[0], "target_language": languages[1]}
            job = Job(_RECIPES / f"{name}.toml", folder, Cluster(best_device()), overrides, shared)
            if start := job.recipe().start_from:  # trained here, so that the overrides reach it too
                overrides["start_from"] = str(self.train(Path(start).stem, languages).folder)
            print(f"Training {folder}", file=sys.stderr)
            ((stage, progress),) = job.train().items()
            self.trained[folder] = Trained(name, languages, stage, folder, progress)
        return self.trained[folder]

    def repair(self, test: TestSet, model: Trained | None = None, rewrite: bool = False) -> list[str]:
        """What `termsteady repair` makes of the drafts, with its default thresholds."""
        documents = test.read(self.data)
        ids, sources, _, drafts = zip(*(line for lines in documents for line in lines), strict=True)

        def work() -> list[str]:
            with tempfile.TemporaryDirectory() as scratch:
                (docs := Path(scratch, "docs.txt")).write_text("\n".join(ids), "utf-8")
                options = Options(
                    source_language=test.languages[0],
                    target_language=test.languages[1],
                    docs=docs,
                    model=model.folder if model else None,
                    rewrite=rewrite,
                )
                return check_lines(sources, drafts, options).repaired

        name = f"{model.name}.{'rewrite' if rewrite else 'choose'}" if model else "built-in"
        repaired: list[str] = self.kept(
            f"outputs/{test.name}.{name}", [documents, model and model.identity()], work
        )
        return repaired

    def translate(self, test: TestSet, documents: Documents, model: Trained) -> list[str]:
        sources = [[line.source for line in lines] for lines in documents]

        def work() -> list[str]:
            return [text for texts in translator.load(model.folder).translate(sources) for text in texts]

        texts: list[str] = self.kept(f"outputs/{test.name}.{model.name}", [sources, model.identity()], work)
        return texts

    def kept(self, name: str, inputs: object, work: Callable[[], object]) -> Any:
        """The result of `work`, stored as JSON under a name that changes with its inputs."""

        def stored() -> bytes:
            print(f"Making {name}", file=sys.stderr)
            return json.dumps(work(), ensure_ascii=False, indent=0).encode()

        workshop = Workshop(self.folder, Cluster(best_device()))
        return json.loads(workshop.kept(f"{name}.{digest(inputs)}.json", stored))
