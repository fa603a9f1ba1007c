"""Settings that the command and the API share. Imports nothing heavy."""

import os
from dataclasses import dataclass

from termsteady.errors import TermsteadyError

StrPath = str | os.PathLike[str]

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DEFAULT_LAYER = 6


@dataclass(frozen=True, kw_only=True)
class Options:
    """The flags of `check` and `repair`."""

    source_language: str | None = None
    target_language: str | None = None
    encoding: str | None = None
    docs: StrPath | None = None
    glossary: StrPath | None = None
    save_glossary: StrPath | None = None
    report: StrPath | None = None
    edit_above: float = 0.7
    """The confidence from which a variant is edited."""
    report_above: float = 0.55
    """The confidence from which it is reported. Whatever is edited is also reported."""
    exhaustive: bool = False
    """Link the words of every segment and follow every term, not only what is in doubt."""
    cache: bool = True
    """Use and keep the encoder's results between runs."""
    model: StrPath | None = None
    """A folder written by `train`, whose model chooses in place of the built-in chooser."""
    rewrite: bool = False
    """Let that model change any word."""
    encoder: str = DEFAULT_ENCODER
    layer: int = DEFAULT_LAYER

    @property
    def lists_steady(self) -> bool:
        """Whether the names and terms that do not drift are wanted too."""
        return bool(self.report or self.save_glossary)

    def __post_init__(self) -> None:
        if self.rewrite and (not self.model or self.glossary):
            raise TermsteadyError("--rewrite needs --model, and cannot keep to a --glossary.")
        if not (0 <= self.edit_above <= 1 and 0 <= self.report_above <= 1):
            raise TermsteadyError(
                "--edit-above and --report-above take a confidence from 0 to 1, such as 0.9."
            )
