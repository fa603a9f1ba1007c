"""Prepared data on disk: shards of sentences, merged into memory-mapped instances."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from termsteady.errors import TermsteadyError
from termsteady.neural.data.shuffle import shuffled
from termsteady.neural.settings import Packing
from termsteady.neural.tokens import Pair, Tokens
from termsteady.packing import pack

VERSION = 1
_POOL = 20_000  # sentences or instances that are handled at once

# Each column is one file: its type, and the values in a row.
_COLUMNS = {
    "source": ("<i4", ()),
    "target": ("<i4", ()),
    "positions": ("<i4", ()),  # this and the next only for lattices
    "weights": ("<f4", ()),
    "sentences": ("<i8", (5,)),  # start and length in source, the same in target, document
    "order": ("<i8", ()),  # the sentences of each instance in turn
    "instances": ("<i8", (4,)),  # start and length in order, source tokens, target tokens
}


def shard(documents: Sequence[Sequence[Pair]], lattice: bool) -> bytes:
    pairs = [pair for document in documents for pair in document]
    ids, positions, weights = map(np.concatenate, zip(*(source for source, _ in pairs), strict=True))
    arrays = {
        "source": ids,
        "target": np.concatenate([target.ids for _, target in pairs]),
        "lengths": np.array([(len(source.ids), len(target.ids)) for source, target in pairs]),
        "documents": np.array([len(document) for document in documents]),
    }
    return safetensors.numpy.save(arrays | ({"positions": positions, "weights": weights} if lattice else {}))


def merge(shards: Iterable[Path], folder: Path, packing: Packing, seed: int) -> None:
    source = target = documents = 0
    with ExitStack() as stack:
        streams = {name: stack.enter_context((folder / name).open("wb")) for name in _COLUMNS}

        def write(name: str, values: Any) -> None:
            streams[name].write(np.asarray(values, _COLUMNS[name][0]).tobytes())

        for path in shards:
            arrays = safetensors.numpy.load_file(path)
            lengths, sizes = arrays.pop("lengths"), arrays.pop("documents")
            for name, values in arrays.items():
                write(name, values)
            starts = lengths.cumsum(0) - lengths + (source, target)
            numbers = np.arange(documents, documents + len(sizes)).repeat(sizes)
            write(
                "sentences", np.stack([starts[:, 0], lengths[:, 0], starts[:, 1], lengths[:, 1], numbers], 1)
            )
            source, target = source + len(arrays["source"]), target + len(arrays["target"])
            documents += len(sizes)
        streams["sentences"].flush()
        done = 0
        for run in _instances(_mapped(folder, "sentences"), packing, seed):
            sentences, sources, targets, _ = zip(*run, strict=True)
            write("order", sentences)
            write("instances", (done, len(run), sum(sources), sum(targets)))
            done += len(run)
    summary = {"version": VERSION} | {f"{name}_bytes": (folder / name).stat().st_size for name in _COLUMNS}
    (folder / "dataset.json").write_text(json.dumps(summary, indent=2))


def _instances(sentences: NDArray[np.int64], packing: Packing, seed: int) -> Iterator[list[list[int]]]:
    """Runs of rows: a sentence's number, its two lengths and its document."""
    count, pseudo = len(sentences), packing.unit == "pseudo-document"
    in_order = (np.arange(start, min(start + _POOL, count)) for start in range(0, count, _POOL))
    pools = shuffled(count, [seed], _POOL) if pseudo else in_order
    rows = (row for pool in pools for row in np.column_stack([pool, sentences[pool][:, [1, 3, 4]]]).tolist())
    for _, document in groupby(rows, lambda row: pseudo or row[3]):
        yield from pack(document, lambda row: max(row[1:3]), packing.instance_limit)


def _mapped(folder: Path, name: str) -> Any:
    kind, shape = _COLUMNS[name]
    if not (folder / name).stat().st_size:
        return np.empty((0, *shape), kind)
    return np.asarray(np.memmap(folder / name, kind, "r")).reshape(-1, *shape)


class Dataset:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            summary = json.loads((folder / "dataset.json").read_bytes())
            whole = all((folder / name).stat().st_size == summary[f"{name}_bytes"] for name in _COLUMNS)
        except (OSError, ValueError, KeyError):
            whole = False
        if not whole or summary["version"] != VERSION:
            raise TermsteadyError(
                f"The prepared data in {folder} is damaged. Delete that folder and run again."
            )
        self._columns = {name: _mapped(folder, name) for name in _COLUMNS}
        self.target_size = len(self._columns["target"])

    def __len__(self) -> int:
        return len(self._columns["instances"])

    def __getitem__(self, instance: int) -> Pair:
        columns = self._columns
        first, count = columns["instances"][instance, :2]
        sources, targets = [], []
        for start, size, target, length, _ in columns["sentences"][
            columns["order"][first : first + count]
        ].tolist():
            ids, positions, weights = (
                columns[c][start : start + size] for c in ("source", "positions", "weights")
            )
            sources.append(Tokens(ids, positions, weights) if len(positions) else Tokens.plain(ids))
            targets.append(Tokens.plain(columns["target"][target : target + length]))
        return Tokens.joined(sources), Tokens.joined(targets)

    def target_tokens(self, instances: Sequence[int]) -> int:
        return int(self._columns["instances"][instances, 3].sum())

    def batches(self, tokens: int, seed: Sequence[int], side: str = "longer") -> Iterator[list[int]]:
        """One epoch. A batch has instances of like length, and at most `tokens` on the given side."""
        rng = np.random.default_rng(seed)
        for pool in shuffled(len(self), seed, _POOL):
            sizes = self._columns["instances"][pool, 3 if side == "target" else 2 :].max(1)
            by_size = np.column_stack([pool, sizes])[sizes.argsort(kind="stable")].tolist()
            batches = [[row[0] for row in run] for run in pack(by_size, lambda row: row[1], tokens)]
            yield from (batches[index] for index in rng.permutation(len(batches)))
