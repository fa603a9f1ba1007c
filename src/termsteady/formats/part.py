"""What a format's reader is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from termsteady.document import Segment
from termsteady.files import Decoded, decode
from termsteady.formats.runs import Passage

Languages = tuple[str | None, str | None]
"""The source's and the target's language tags."""


@dataclass(frozen=True, slots=True)
class Input:
    path: Path
    data: bytes
    encoding: str | None
    languages: Languages

    def decoded(self, declared: str | None = None) -> Decoded:
        return decode(self.data, str(self.path), self.encoding, declared=declared)


def _only(changed: Mapping[Decoded, bytes]) -> bytes:
    (data,) = changed.values()
    return data


@dataclass(frozen=True, slots=True)
class Part:
    """One file of a document."""

    passages: list[Passage]
    sources: list[Segment] | None = None
    languages: Languages = (None, None)
    pack: Callable[[Mapping[Decoded, bytes]], bytes] = _only
    """Makes the file from the patched bytes of its passages' origins. An archive has several."""
