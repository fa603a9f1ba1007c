"""Cuts words into an encoder's pieces."""

import json
import shutil
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from sentencepiece import SentencePieceProcessor

SENTENCEPIECE = "sentencepiece.bpe.model"
_GENERAL, _NUMBERS = "tokenizer.json", "pieces.npy"
_PROBE = ["Mira's", "Étienne", "ＡＢ-12", "沈舟", "ミラ", "Торвин", "\ufffc"]


class Tokenizer(Protocol):
    def pieces(self, words: list[str]) -> list[list[int]]:
        """The ids of each word's pieces."""

    def spelling(self, piece: int) -> str: ...


class _General:
    def __init__(self, folder: Path) -> None:
        import tokenizers

        loaded: Any = tokenizers.Tokenizer.from_file(str(folder / _GENERAL))
        # `tokenizers` 1.0 encodes only once compiled, and `transformers` holds its users to 0.x.
        self.library = loaded.compile() if hasattr(loaded, "compile") else loaded

    def pieces(self, words: list[str]) -> list[list[int]]:
        encodings = self.library.encode_batch([f" {word}" for word in words], add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def spelling(self, piece: int) -> str:
        return str(self.library.id_to_token(piece))


class _SentencePiece:
    """For XLM-R's quarter of a million pieces, this loads in half the time and a fifth of the memory."""

    def __init__(self, folder: Path) -> None:
        self._library = SentencePieceProcessor(str(folder / SENTENCEPIECE))
        numbers = np.load(folder / _NUMBERS)  # the model's id for each of the library's
        self._ours, self._theirs = numbers.data, np.zeros(numbers.max() + 1, np.intp)
        self._theirs[numbers] = np.arange(len(numbers))

    def pieces(self, words: list[str]) -> list[list[int]]:
        return [[self._ours[piece] for piece in own] for own in self._library.encode(words, num_threads=1)]

    def spelling(self, piece: int) -> str:
        return str(self._library.id_to_piece(int(self._theirs[piece])))


def load_tokenizer(folder: Path) -> Tokenizer:
    return _SentencePiece(folder) if (folder / SENTENCEPIECE).exists() else _General(folder)


def convert_tokenizer(model: Path, output: Path) -> dict[str, int | None]:
    """Writes the files that `load_tokenizer` reads, and returns the ids of the special pieces."""
    stored = json.loads((model / _GENERAL).read_bytes())
    (output / _GENERAL).write_text(json.dumps(stored | {"truncation": None, "padding": None}))
    general = _General(output)
    if (model / SENTENCEPIECE).is_file() and stored["model"].get("type") == "Unigram":
        shutil.copyfile(model / SENTENCEPIECE, output / SENTENCEPIECE)
        library = SentencePieceProcessor(str(model / SENTENCEPIECE))
        ids = {piece: number for number, (piece, _) in enumerate(stored["model"]["vocab"])}
        pieces = library.id_to_piece(list(range(len(library))))
        np.save(output / _NUMBERS, [ids.get(piece, stored["model"]["unk_id"]) for piece in pieces])
        # A model may add steps of its own, such as lowercasing, that only the general file knows.
        agrees = _SentencePiece(output).pieces(_PROBE) == general.pieces(_PROBE)
        (output / (_GENERAL if agrees else SENTENCEPIECE)).unlink()
    first, last = general.library.encode("").ids
    return {"first": first, "last": last, "blank": general.library.token_to_id("▁")}
