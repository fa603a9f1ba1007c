"""Contextual vectors for the word pieces of any number of segments, of any length."""

import copy
import functools
import json
import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate, chain, groupby, pairwise
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from numpy.typing import NDArray

from termsteady.align.store import converted
from termsteady.align.tokenizer import load_tokenizer
from termsteady.cache import LIMIT, Cache, results_file
from termsteady.errors import TermsteadyError
from termsteady.packing import pack
from termsteady.settings import DEFAULT_ENCODER, DEFAULT_LAYER

Floats = NDArray[np.float32]
# The model's input, the rows of its output that make up the words, and each word's first such row.
_Layout = tuple[list[int], slice | list[int], NDArray[np.intp]]

_CHUNK_WORDS = 12_000  # sorted by length together: more means less padding, but more memory
_METHOD = 1  # part of each cached result's key: raise it when links or beads are computed otherwise
_OVERLAP = 32  # pieces of context on each side of a window's own part


@dataclass(frozen=True, slots=True)
class States:
    """One segment as the encoder sees it. Every word has at least one piece."""

    vectors: Floats  # [pieces, width]
    starts: NDArray[np.intp]  # [words], each word's first piece


@dataclass(frozen=True, slots=True)
class _Window:
    ids: list[int]
    segment: int
    keep: slice  # the pieces that this window answers for, without its context and special tokens


class Encoder:
    """The first `layer` layers of a BERT-like model, given as a folder or a Hugging Face name."""

    def __init__(self, model: str = DEFAULT_ENCODER, layer: int = DEFAULT_LAYER) -> None:
        self.model, self.layer = model, layer
        self.cache = Cache()
        """For results that were computed with this encoder."""
        self._folder = converted(model, layer)
        # The libraries load without holding the interpreter, which meanwhile splits the text.
        pool = ThreadPoolExecutor(1)
        self._loading = pool.submit(_Model, self._folder)
        pool.shutdown(wait=False)

    def encode(self, segments: Iterable[Sequence[str]], joined: bool = False) -> Iterator[States]:
        """States for each list of words, in order. The next are encoded while the caller uses these.

        With `joined` the model reads the words with no spaces between them, so a piece may serve several.
        """
        yield from self._loading.result().encode(segments, joined)

    def with_cache(self, path: Path, limit: int = LIMIT) -> "Encoder":
        encoder = copy.copy(self)
        encoder.cache = Cache(path, f"{self._folder.name} {_METHOD}", limit)
        return encoder


class _Model:
    def __init__(self, folder: Path) -> None:
        self._on_gpu = ctranslate2.get_cuda_device_count() > 0
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        # Small batches side by side, one to a core, stay in the core's cache and beat one wide batch.
        self._workers, self._batch_pieces = (1, 16_384) if self._on_gpu else (cores, 512)
        try:
            stored = json.loads((folder / "encoder.json").read_bytes())
            self._window, self._first, self._last, self._blank = map(
                stored.get, ("window", "first", "last", "blank")
            )
            self._tokenizer = load_tokenizer(folder)
            self._runtime = self._load_runtime(str(folder))
        except Exception as error:  # `tokenizers` raises plain exceptions
            raise TermsteadyError(
                f"The converted encoder in {folder} cannot be loaded ({error}). "
                "Delete that folder and run again."
            ) from error
        self._filler = self._tokenizer.pieces(["_"])[0][-1:]
        self._pieces: dict[str, list[int]] = {}

    def _load_runtime(self, folder: str) -> Any:
        if self._on_gpu:
            try:
                runtime = ctranslate2.Encoder(folder, device="cuda", compute_type="int8_float32")
                runtime.forward_batch([[0]])
            except (RuntimeError, ValueError):  # a driver without the CUDA libraries, as on most laptops
                self._on_gpu = False
            else:
                return runtime
        return ctranslate2.Encoder(folder, compute_type="int8", inter_threads=self._workers, intra_threads=1)

    def encode(self, segments: Iterable[Sequence[str]], joined: bool) -> Iterator[States]:
        pool = ThreadPoolExecutor(self._workers)
        try:
            ready: Iterator[States] = iter(())
            for chunk in pack(segments, lambda words: len(words) + 2, _CHUNK_WORDS):
                started = self._start(chunk, joined, pool)
                yield from ready
                ready = started
            yield from ready
        finally:
            pool.shutdown(cancel_futures=True)

    def _start(self, chunk: list[Sequence[str]], joined: bool, pool: ThreadPoolExecutor) -> Iterator[States]:
        self._learn_pieces({word for words in chunk for word in words}.difference(self._pieces))
        windows: list[_Window] = []
        layouts = []
        for segment, words in enumerate(chunk):
            ids, rows, starts = self._joined_layout(words) if joined else self._layout(words)
            layouts.append((rows, starts))
            windows += self._windows(ids, segment)

        order = sorted(range(len(windows)), key=lambda index: -len(windows[index].ids))
        places: dict[int, tuple[Future[Floats], int]] = {}
        while (done := len(places)) < len(order):
            batch = order[done : done + max(1, self._batch_pieces // len(windows[order[done]].ids))]
            if not self._on_gpu:  # padding changes the rounding, and a cached result must equal a new one
                batch = [index for index in batch if len(windows[index].ids) == len(windows[batch[0]].ids)]
            future = pool.submit(self._forward, [windows[index].ids for index in batch])
            places.update((index, (future, row)) for row, index in enumerate(batch))

        def finish() -> Iterator[States]:
            parts: list[list[Floats]] = [[] for _ in chunk]
            for index, window in enumerate(windows):
                future, row = places.pop(index)
                parts[window.segment].append(future.result()[row, window.keep])
            for vectors, (rows, starts) in zip(parts, layouts, strict=True):
                yield States(np.concatenate(vectors)[rows], starts)

        return finish()

    def _layout(self, words: Sequence[str]) -> _Layout:
        pieces = [self._pieces[word] for word in words]
        return list(chain.from_iterable(pieces)), slice(None), np.cumsum([0, *map(len, pieces)])[:-1]

    def _joined_layout(self, words: Sequence[str]) -> _Layout:
        ids: list[int] = []
        first, last = [], []  # each word's pieces
        for _, group in groupby(words, lambda word: word.isalpha() and not word.isascii()):
            run = list(group)
            pieces = self._tokenizer.pieces(["".join(run)])[0]
            pieces = [piece for piece in pieces if piece != self._blank]
            texts = [self._tokenizer.spelling(piece).lstrip("▁") for piece in pieces]
            if "".join(texts) == "".join(run) and not run[0].isascii():
                ends = list(accumulate(map(len, texts)))
                for start, end in pairwise(accumulate(map(len, run), initial=0)):
                    first.append(len(ids) + bisect_right(ends, start))
                    last.append(len(ids) + bisect_left(ends, end))
                ids += pieces
                continue
            for word in run:  # the pieces do not spell the text, so they cannot be traced back to it
                first.append(len(ids))
                ids += self._pieces[word]
                last.append(len(ids) - 1)
        rows = [range(a, b + 1) for a, b in zip(first, last, strict=True)]
        return ids, list(chain.from_iterable(rows)), np.cumsum([0, *map(len, rows)])[:-1]

    def _learn_pieces(self, words: set[str]) -> None:
        for word, pieces in zip(words, self._tokenizer.pieces([*words]), strict=True):
            # A bare word-start mark means nothing, and would add a third to the length of Chinese.
            self._pieces[word] = [piece for piece in pieces if piece != self._blank] or self._filler

    def _windows(self, ids: list[int], segment: int) -> Iterator[_Window]:
        room = self._window - 2
        overlap = min(_OVERLAP, room // 4)
        step = room if len(ids) <= room else room - 2 * overlap
        for start in range(0, max(len(ids), 1), step):
            left, end = max(0, start - overlap), min(start + step, len(ids))
            keep = slice(1 + start - left, 1 + end - left)
            yield _Window([self._first, *ids[left : end + overlap], self._last], segment, keep)

    def _forward(self, batch: list[list[int]]) -> Floats:
        states = self._runtime.forward_batch(batch).last_hidden_state  # [windows, pieces, width]
        return np.array(states.to_device(ctranslate2.Device.cpu) if self._on_gpu else states)


def load_encoder(model: str, layer: int, cached: bool = False) -> Encoder:
    return _loaded(model, layer).with_cache(results_file()) if cached else _loaded(model, layer)


_loaded = functools.lru_cache(maxsize=1)(Encoder)  # loading takes longer than a chapter does
