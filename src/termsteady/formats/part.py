"""What a format's reader is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from termsteady.document import Segment
from termsteady.files import Decoded, decode
from termsteady.formats.patches import patched
from termsteady.formats.runs import Passage, Patch

Changes = Mapping[Decoded, list[Patch]]
Languages = tuple[str | None, str | None]
"""The source's and the target's language tags."""


def language_of(tag: str) -> str:
    """The tag without script or region: pt for pt-BR and PT_br."""
    return tag.replace("_", "-").partition("-")[0].lower()


def is_in_language(tag: str, wanted: str) -> bool:
    """Whether `tag` is `wanted` or a variety of it, as "pt-BR" is of "pt"."""
    return f"{tag}-".replace("_", "-").lower().startswith(f"{wanted}-".replace("_", "-").lower())


@dataclass(frozen=True, slots=True)
class Input:
    path: Path
    data: bytes
    encoding: str | None
    languages: Languages

    def decoded(self, declared: str | None = None) -> Decoded:
        return decode(self.data, str(self.path), self.encoding, declared)


def _patched_alone(changes: Changes) -> bytes:
    ((origin, patches),) = changes.items()
    return patched(origin, patches)


@dataclass(frozen=True, slots=True)
class Part:
    """One file of a document."""

    passages: list[Passage]
    sources: list[Segment] | None = None
    languages: Languages = (None, None)
    pack: Callable[[Changes], bytes] = _patched_alone
    """Makes the file's new bytes. In an archive, the passages have several origins."""
