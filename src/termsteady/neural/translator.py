"""Translating documents with a trained model."""

import functools
import logging
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

from termsteady.neural import export
from termsteady.neural.folder import Model
from termsteady.neural.search import Hypothesis, search, word_limits
from termsteady.neural.tokens import Tokens

_log = logging.getLogger(__name__)


def load(folder: Path) -> "Translator":
    return Translator(Model.load(folder, "translate"))


class Writer:
    """What translating and rewriting share: from encoded segments to new text."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.languages = model.config.source_language, model.config.target_language
        self.packing = model.config.packing
        """What it was trained on. A paragraph model expects segments that are already paragraphs."""
        self._written = self._cut = self._reported = 0

    def write(
        self, documents: Sequence[Sequence[str]], encoded: Sequence[Sequence[Tokens]]
    ) -> list[list[str]]:
        """The documents, with the model's output in place of each segment that is not blank."""
        outputs = [list(document) for document in documents]
        places, sources = [], []
        for output, sentences in zip(outputs, encoded, strict=True):
            for segments, source in self.model.instances(output, sentences):
                places.append((output, segments))
                sources.append(source)
        hypotheses = self._search(sources)
        for (output, segments), hypothesis in zip(places, hypotheses, strict=True):
            texts = [self.model.vocabularies.target.decode(sentence) for sentence in hypothesis.sentences]
            if len(texts) != len(segments):  # only a model that is free to merge and split does this
                texts = [" ".join(texts), *[""] * (len(segments) - 1)]
            for index, text in zip(segments, texts, strict=True):
                output[index] = text
        self._count_cuts(hypotheses)
        return outputs

    def _count_cuts(self, hypotheses: Sequence[Hypothesis]) -> None:
        """Warns at the first, and again at each tenfold count: a corpus is written in thousands of calls."""
        self._written += len(hypotheses)
        self._cut += sum(hypothesis.cut for hypothesis in hypotheses)
        if self._cut > 10 * self._reported:
            self._reported = self._cut
            _log.warning(
                f"In {self._cut} of {self._written} passages so far, a sentence was stopped at its length "
                "limit. Train the model for longer, or raise search.length_ratio in its config.json."
            )

    def _search(self, sources: Sequence[Tokens]) -> list[Hypothesis]:
        network, settings = self.model.network, self.model.config.search
        if not (settings.int8 and network.device.type == "cpu" and export.exportable(self.model.config)):
            return search(network, sources, settings)
        fits = [max(len(source.ids), *word_limits(source, settings)) < export.LONGEST for source in sources]
        fast = iter(self._exported.search([*compress(sources, fits)], settings))
        return [
            next(fast) if fit else search(network, [source], settings)[0]
            for source, fit in zip(sources, fits, strict=True)
        ]

    @functools.cached_property
    def _exported(self) -> export.Exported:
        return export.Exported(self.model.network)


class Translator(Writer):
    def translate(self, documents: Sequence[Sequence[str]]) -> list[list[str]]:
        """One text for each segment of each document. A blank segment stays as it is."""
        encode = self.model.vocabularies.source.encode
        return self.write(
            documents, [[Tokens.sentence(encode(text)) for text in texts] for texts in documents]
        )
