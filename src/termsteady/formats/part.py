"""What a format's reader is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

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
    to_translate: bool = False
    """The target language need not be in the file yet."""

    def decoded(self, declared: str | None = None) -> Decoded:
        return decode(self.data, str(self.path), self.encoding, declared)


class Copy(NamedTuple):
    """How a target is made: `source`, translated and between `before` and `after`, replaces `target`."""

    source: tuple[int, int]
    target: tuple[int, int]
    before: str = ""
    after: str = ""


class Blank(NamedTuple):
    """A unit of a bilingual file that has no translation yet."""

    source: Passage
    content: tuple[int, int]
    """Its source with all inline markup. Several blanks may be parts of one copy."""
    copy: Copy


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
    blanks: Mapping[int, Blank] = field(default_factory=dict)
    language_places: Sequence[tuple[Decoded, Patch]] = ()
    """Where a translation names its language: `{}` in each patch stands for the tag."""
