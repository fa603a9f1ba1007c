"""Drafts for repair models, by a trained model or by any engine of `translate`.

They are kept apart from the instances, since they are the slowest part and serve every repair recipe.
"""

import functools
import logging
from collections.abc import Sequence
from pathlib import Path

from termsteady.align.encoder import load_encoder
from termsteady.errors import TermsteadyError
from termsteady.files import read_bytes, write_atomically
from termsteady.languages import language
from termsteady.neural import translator
from termsteady.neural.data.workshop import digest
from termsteady.neural.folder import CONFIG, WEIGHTS
from termsteady.neural.settings import Recipe
from termsteady.settings import DEFAULT_ENCODER, DEFAULT_LAYER
from termsteady.translate.drafting import Drafter
from termsteady.translate.engine import Engine
from termsteady.translate.engines import open_engine
from termsteady.translate.journal import Journal
from termsteady.translate.options import TranslateOptions

_log = logging.getLogger(__name__)

_TOLERATED = 0.01  # the share of failed lines above which the fault is the engine's, not the lines'


class Drafts:
    """Written by the model in `model`, or else by the recipe's `drafts_engine`. Each is made only once."""

    def __init__(self, recipe: Recipe, model: Path | None, shared: Path) -> None:
        self._recipe, self._model = recipe, model
        self._tags = recipe.source_language, recipe.target_language
        self._options = TranslateOptions(unit="sentence", engine_model=recipe.drafts_engine_model or None)
        if model:
            self.identity = digest(*(read_bytes(model / name) for name in (CONFIG, WEIGHTS)))
        else:
            self.identity = digest(recipe.drafts_engine, recipe.drafts_engine_model, self._tags)
        self._folder = shared / f"drafts-{self.identity}"

    def of(self, documents: Sequence[Sequence[str]]) -> list[str]:
        """One for each line of the documents."""
        path = self._folder / f"{digest(documents)}.txt"
        if not path.exists():
            self._folder.mkdir(exist_ok=True)
            journal = path.with_suffix(".resume")
            if self._model:
                drafts = [draft for drafts in self._translator.translate(documents) for draft in drafts]
            else:
                drafts = self._ask_engine([line for lines in documents for line in lines], Journal(journal))
            write_atomically(path, "".join(f"{draft}\n" for draft in drafts).encode())
            journal.unlink(missing_ok=True)
        return read_bytes(path).decode().split("\n")[:-1]

    def _ask_engine(self, lines: list[str], journal: Journal) -> list[str]:
        source, target = map(language, self._tags)
        encoder = functools.partial(load_encoder, DEFAULT_ENCODER, DEFAULT_LAYER)
        drafter = Drafter(self._engine, (source, target), self._options, encoder, journal)
        draft = drafter.draft(lines, [[row] for row in range(len(lines))])
        if draft.failures:
            row, reason = min(draft.failures.items())
            fault = (
                f"{self._recipe.drafts_engine} gave no draft for {len(draft.failures)} of {len(lines)} "
                f"lines, such as {lines[row][:60]!r}: {reason}."
            )
            if len(draft.failures) > max(1, _TOLERATED * len(lines)):
                raise TermsteadyError(f"{fault} Check the engine and run again; the other drafts are kept.")
            _log.warning(f"{fault} Those drafts are left empty.")
        return draft.texts

    @functools.cached_property
    def _translator(self) -> translator.Translator:
        assert self._model
        return translator.load(self._model)

    @functools.cached_property
    def _engine(self) -> Engine:
        return open_engine(self._recipe.drafts_engine, self._tags, self._options)
