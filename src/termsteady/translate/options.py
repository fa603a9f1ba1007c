"""The settings of `translate` that `repair` does not have. Imports nothing heavy."""

from dataclasses import dataclass
from typing import Literal, get_args

from termsteady.errors import TermsteadyError

Unit = Literal["sentence", "paragraph", "document"]
Method = Literal["links", "jaccard"]


@dataclass(frozen=True, kw_only=True)
class TranslateOptions:
    unit: Unit | None = None
    """By default the engine's own."""
    paragraph_characters: int | None = None
    realign: Method = "links"
    repair: bool = True
    resume: bool = True
    """Whether answers are kept beside the output, and used again."""
    beam: int = 4
    """For a Hugging Face model. The rest are for a server."""
    engine_model: str | None = None
    concurrency: int = 4
    timeout: float = 600
    temperature: float | None = None
    max_tokens: int | None = None

    def __post_init__(self) -> None:
        for name, choices in (("unit", (None, *get_args(Unit))), ("realign", get_args(Method))):
            if (value := getattr(self, name)) not in choices:
                raise TermsteadyError(f"--{name} takes {' or '.join(filter(None, choices))}, not {value!r}.")
        for name in ("paragraph_characters", "beam", "concurrency", "timeout", "max_tokens"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise TermsteadyError(f"--{name.replace('_', '-')} takes a number above 0, not {value}.")
