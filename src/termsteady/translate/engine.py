"""What an engine is asked, and what it may answer."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from termsteady.translate.options import Unit


class Request(NamedTuple):
    texts: tuple[str, ...]
    """Consecutive texts, to be translated together. None is blank or holds a line break."""
    context: str = ""
    """The source of the paragraph before."""
    terms: tuple[tuple[str, str], ...] = ()
    """The glossary's terms that occur in the texts, with their renderings."""


class Rejected(NamedTuple):
    """No usable answer came, but a smaller request may get one."""

    reason: str
    too_long: bool = False


class Unavailable(NamedTuple):
    """No answer came, through no fault of the request."""

    reason: str


Answer = list[str] | Rejected | Unavailable
"""A translation is one text for the whole request, or one for each of its texts."""


class Traits(NamedTuple):
    identity: str
    """Everything but the request that decides the answer. Answers are used again only if it is the same."""
    unit: Unit = "paragraph"
    paragraph_characters: int | None = None
    """If the engine is at its best with paragraphs of a certain size."""
    batch_size: int = 1
    concurrency: int = 1
    """How many threads may call `translate` at once."""
    instructed: bool = False
    """It takes context and terms, and sees where one text ends and the next begins."""


class Engine(Protocol):
    """Translates from one language into one other."""

    @property
    def traits(self) -> Traits: ...

    def translate(self, requests: Sequence[Request]) -> Sequence[Answer]:
        """One answer for each request. Raises `TermsteadyError` if no request can succeed."""
