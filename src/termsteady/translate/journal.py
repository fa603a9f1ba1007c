"""Keeps every answer on disk from the moment it arrives, so that none is paid for twice."""

import hashlib
import json
import os
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from termsteady.errors import TermsteadyError
from termsteady.files import read_bytes, write_atomically, writing
from termsteady.translate.engine import Rejected, Request

_FORMAT, _VERSION = "termsteady-resume", 1

Kept = list[str] | Rejected


class Journal:
    """A header line, then a line of JSON for each answer. Without a path, answers last for this run only."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.Lock()
        self._answers: dict[str, Kept] = {}
        if path and path.exists():
            self._read(path)

    def _read(self, path: Path) -> None:
        header, *lines = read_bytes(path).split(b"\n")
        if header != _header():
            raise TermsteadyError(
                f"{path} is not a resume file of version {_VERSION}. Move it away, or run with --no-cache."
            )
        for line in lines:
            with suppress(ValueError, TypeError, KeyError):  # a kill can cut a line short
                stored = json.loads(line)
                self._answers[stored["key"]] = stored.get("texts") or Rejected(*stored["rejected"])

    def get(self, key: str) -> Kept | None:
        return self._answers.get(key)

    def add(self, answers: Mapping[str, Kept]) -> None:
        stored = (
            {"key": key, "rejected" if isinstance(answer, Rejected) else "texts": answer}
            for key, answer in answers.items()
        )
        # Each line starts with the line end, so that it never continues one that was cut short.
        data = "".join(f"\n{json.dumps(line, ensure_ascii=False)}" for line in stored).encode(
            errors="replace"
        )
        with self._lock:
            self._answers.update(answers)
            if self.path and data:
                if not self.path.exists():
                    write_atomically(self.path, _header())
                with writing(self.path), self.path.open("ab") as stream:
                    stream.write(data)
                    stream.flush()
                    os.fsync(stream.fileno())


def key_of(identity: str, request: Request) -> str:
    return hashlib.sha256(json.dumps([identity, request]).encode()).hexdigest()[:32]


def _header() -> bytes:
    return json.dumps({"format": _FORMAT, "version": _VERSION}).encode()
