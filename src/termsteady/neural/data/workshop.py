"""Keeps prepared things. Each is named for all that it depends on, and appears whole or not at all."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from termsteady.files import write_atomically
from termsteady.neural.cluster import Cluster

T = TypeVar("T")


def digest(*parts: object) -> str:
    found = hashlib.sha256()
    for part in parts:
        found.update(part if isinstance(part, bytes) else repr(part).encode())
    return found.hexdigest()[:16]


@dataclass(frozen=True)
class Workshop:
    folder: Path
    cluster: Cluster

    def kept(self, name: str, work: Callable[[], bytes]) -> bytes:
        """The file `name`, made by this process alone if it is missing."""
        if not (path := self.folder / name).exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, work())
        return path.read_bytes()

    def make(
        self,
        name: str,
        finish: Callable[[Iterator[Path], Path], None],
        chunks: Iterable[T] = (),
        work: Callable[[int, T], bytes] = lambda number, chunk: b"",
    ) -> Path:
        """The folder `name`, made if it is missing.

        The processes share out the `work` on the chunks, and the leader then fills the folder from their
        results with `finish`. Each result is stored at once, so a killed run does not make it again.
        """
        cluster, folder = self.cluster, self.folder / name
        if cluster.agree(folder.is_dir()):
            return folder
        scratch = self.folder / f"{name}.partial"
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / f".{name}.lock")  # another run that shares the folder may be making it
        try:
            cluster.alone(lock.acquire)
            if cluster.agree(folder.is_dir()):
                return folder
            scratch.mkdir(exist_ok=True)
            for number, chunk in cluster.share(enumerate(chunks)):
                if not (result := scratch / f"{number:09}.shard").exists():
                    write_atomically(result, work(number, chunk))
            cluster.wait()
            cluster.alone(lambda: _finish(scratch, folder, finish))
        finally:
            lock.release()
        return folder


def _finish(scratch: Path, folder: Path, finish: Callable[[Iterator[Path], Path], None]) -> None:
    shutil.rmtree(whole := scratch / "whole", ignore_errors=True)
    whole.mkdir()
    finish(iter(sorted(scratch.glob("*.shard"))), whole)
    whole.rename(folder)
    shutil.rmtree(scratch)
