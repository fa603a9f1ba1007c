"""Translating documents with a trained model."""

from collections.abc import Sequence
from pathlib import Path

from termsteady.neural.folder import Model, warn_if_cut
from termsteady.neural.search import search
from termsteady.neural.tokens import Tokens


def load(folder: Path) -> "Translator":
    return Translator(Model.load(folder, "translate"))


class Translator:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.languages = model.config.source_language, model.config.target_language
        self.packing = model.config.packing
        """What it was trained on. A paragraph model expects segments that are already paragraphs."""

    def translate(self, documents: Sequence[Sequence[str]]) -> list[list[str]]:
        """One text for each segment of each document. A blank segment stays as it is."""
        encode = self.model.vocabularies.source.encode
        return generate(self.model, documents, [[Tokens.sentence(encode(s)) for s in d] for d in documents])


def generate(
    model: Model, documents: Sequence[Sequence[str]], encoded: Sequence[Sequence[Tokens]]
) -> list[list[str]]:
    """The documents, with the model's output in place of each segment that is not blank."""
    outputs = [list(document) for document in documents]
    places, sources = [], []
    for output, sentences in zip(outputs, encoded, strict=True):
        for segments, source in model.instances(output, sentences):
            places.append((output, segments))
            sources.append(source)
    hypotheses = search(model.network, sources, model.config.search)
    warn_if_cut(hypotheses)
    for (output, segments), hypothesis in zip(places, hypotheses, strict=True):
        for index, text in zip(segments, model.texts(hypothesis, len(segments)), strict=True):
            output[index] = text
    return outputs
