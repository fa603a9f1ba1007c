"""A model that `termsteady train` wrote. It is passed in, since only `neural` imports torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from termsteady.languages import language
from termsteady.translate.engine import Answer, Request, Traits
from termsteady.translate.engines import Tags
from termsteady.translate.engines.families import wrong_pair
from termsteady.translate.engines.store import fingerprint

_BATCH_SIZES = {"sentence": 64, "paragraph": 16, "document": 1}


class Translator(Protocol):
    """What `neural.translator.load` gives."""

    @property
    def languages(self) -> tuple[str, str]: ...

    @property
    def packing(self) -> Any: ...

    def translate(self, documents: Sequence[Sequence[str]]) -> list[list[str]]: ...


class TrainedModel(NamedTuple):
    folder: Path
    translator: Translator


class Trained:
    def __init__(self, model: TrainedModel, tags: Tags) -> None:
        self._translator = model.translator
        languages, packing = model.translator.languages, model.translator.packing
        if list(map(language, languages)) != list(map(language, tags)):
            raise wrong_pair(str(model.folder), [" to ".join(languages)], tags)
        self._separator = " " * language(tags[0]).spaced
        unit = packing.unit.removeprefix("pseudo-")
        size = packing.paragraph_characters if unit == "paragraph" else None
        self.traits = Traits(fingerprint(model.folder), unit, size, _BATCH_SIZES[unit])

    def translate(self, requests: Sequence[Request]) -> Sequence[Answer]:
        if self.traits.unit == "document":  # a G-Transformer writes a sentence for each sentence
            return self._translator.translate([request.texts for request in requests])
        return self._translator.translate([[self._separator.join(request.texts)] for request in requests])
