"""Times training beside Joey NMT, and beam search beside `transformers`' `generate` and CTranslate2.

    python benchmarks/neural.py PEER_PYTHON

PEER_PYTHON has joeynmt, importlib_metadata and transformers. Each side runs on a CPU, with a model of the
same size and the very same batches of random sentences, sorted by length so that no side pays for much
padding. The models are untrained and never end a sentence, so every search writes the same number of tokens.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from neural_peers import Task, timed

from termsteady.neural.cluster import Cluster
from termsteady.neural.data import dataset
from termsteady.neural.export import Exported
from termsteady.neural.models.network import Network
from termsteady.neural.search import search
from termsteady.neural.settings import Design, ModelSettings, Packing, SearchSettings, Stage
from termsteady.neural.tokens import SPECIALS, Tokens
from termsteady.neural.training.learner import Learner
from termsteady.packing import pack

CPU = torch.device("cpu")
TABLES = {
    "Training": {"joey": "Joey NMT", "train": "termsteady", "bfloat16": "termsteady, precision bfloat16"},
    "Beam search": {
        "generate": "transformers",
        "search": "termsteady in PyTorch",
        "float32": "exported to CTranslate2, float32",
        "int8": "exported to CTranslate2, int8 (the default)",
    },
}


def network(task: Task) -> Network:
    sizes = {name: task[name] for name in ("width", "heads", "dropout")}
    model = ModelSettings(
        **sizes, feed_forward=4 * task["width"], encoder_layers=task["layers"], decoder_layers=task["layers"]
    )
    return Network(Design(source_language="en", target_language="de", model=model), 0, task["vocabulary"])


def train(task: Task, folder: Path, **stage: str) -> float:
    pairs = [[(Tokens.plain(x), Tokens.plain(y))] for batch in task["training"] for x, y in batch]
    (folder / "shard").write_bytes(dataset.shard(pairs, lattice=False))
    dataset.merge([folder / "shard"], folder, Packing(), 0)
    data, numbers = dataset.Dataset(folder), iter(range(len(pairs)))
    learner = Learner(network(task), Stage(**stage), Cluster(CPU))

    def learn(batch: list[int]) -> int:
        learner.update(data, [batch], 80, [0], 0)
        return data.target_tokens(batch) - len(batch)  # the peer has no END, so it does not count

    return timed(learn, [[next(numbers) for _ in batch] for batch in task["training"]], task)


def beam_search(task: Task, folder: Path, compute_type: str | None = None) -> float:
    model = network(task).eval()
    run = Exported(model, compute_type).search if compute_type else partial(search, model)

    def translate(sources: list[list[int]]) -> int:
        settings = SearchSettings(
            beam=task["beam"], length_ratio=0, length_margin=len(sources[-1]) - 2, batch_tokens=10**6
        )
        return sum(len(best.sentences[0]) for best in run([*map(Tokens.plain, sources)], settings))

    return timed(translate, task["search"], task)


OURS = {"train": train, "bfloat16": partial(train, precision="bfloat16"), "search": beam_search}
OURS |= {name: partial(beam_search, compute_type=name) for name in ("float32", "int8")}


def make_task(options: argparse.Namespace) -> Task:
    rng = np.random.default_rng(0)

    def sentence(length: float) -> list[int]:
        ids: list[int] = Tokens.sentence(
            rng.integers(SPECIALS, options.vocabulary, 1 + int(length))
        ).ids.tolist()
        return ids

    # A median of 22 tokens; a translation is up to a fifth longer or shorter than its source.
    lengths = rng.lognormal(np.log(22), 0.5, 20_000).clip(max=120)
    pairs = sorted(
        ([sentence(n), sentence(n * rng.uniform(0.8, 1.2))] for n in lengths),
        key=lambda pair: max(map(len, pair)),
    )
    batches = list(pack(pairs, lambda pair: max(map(len, pair)), options.batch_tokens))
    sources = sorted(map(sentence, lengths[: 32 * options.batches]), key=len)
    return vars(options) | {
        "training": batches[len(batches) // options.batches // 2 :: len(batches) // options.batches],
        "search": list(pack(sources, lambda _: 1, 32)),
    }


def main() -> None:
    if sys.argv[1:2] and sys.argv[1] in OURS:
        task = json.loads(Path(sys.argv[2]).read_bytes())
        torch.set_num_threads(task["threads"])
        print(OURS[sys.argv[1]](task, Path(sys.argv[2]).parent))
        return
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer_python", metavar="PEER_PYTHON")
    defaults = {"width": 256, "layers": 3, "heads": 4, "vocabulary": 8000, "dropout": 0.1, "beam": 5}
    defaults |= {"batch_tokens": 4096, "batches": 4, "rounds": 3, "threads": torch.get_num_threads()}
    for name, value in defaults.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}", type=type(value), default=value, help="default: %(default)s"
        )
    parser.add_argument(
        "--cpu-time", action="store_true", help="count processor time; for a busy machine, with --threads 1"
    )
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "task.json")).write_text(json.dumps(make_task(options)))
        for title, names in TABLES.items():
            speeds: dict[str, list[float]] = {name: [] for name in names}
            for name in [*names] * options.rounds:
                peer = [options.peer_python, Path(__file__).with_name("neural_peers.py")]
                printed = subprocess.check_output(
                    [*([sys.executable, __file__] if name in OURS else peer), name, path]
                )
                speeds[name].append(float(printed.split()[-1]))
            base = statistics.median(next(iter(speeds.values())))
            print(f"\n| {title} | Target tokens a second | Range | Ratio |\n|---|--:|--:|--:|")
            for name, found in speeds.items():
                middle, spread = statistics.median(found), f"{min(found):,.0f} to {max(found):,.0f}"
                print(f"| {names[name]} | {middle:,.0f} | {spread} | {middle / base:.2f} |", flush=True)


if __name__ == "__main__":
    main()
