"""From text to token ids and back."""

import functools
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import regex
import sentencepiece

from termsteady.errors import TermsteadyError
from termsteady.files import read_bytes
from termsteady.languages import language
from termsteady.neural.settings import Design, VocabularySettings
from termsteady.neural.tokens import CLOSE, OPEN, PAD, UNKNOWN

_SPLITTER_SPACE = regex.compile(r"(?<![A-Za-z0-9]) | (?![A-Za-z0-9])")


class Spelling:
    """The recipe's optional changes to text, which come before it is cut into pieces."""

    def __init__(self, settings: VocabularySettings, code: str) -> None:
        self.settings, self.language = settings, language(code)

    def apply(self, text: str) -> str:
        """With a space before each word, the first too, so that a word has the same pieces everywhere."""
        if not self.settings.moses:
            words = text.split()
        elif self.language.spaced:
            words = self._moses[0].tokenize(text, escape=False)
        else:
            words = [word.text for word in self.language.split(text)]
        text = "".join(f" {word}" for word in words)
        return text.lower() if self.settings.lowercase else text

    def undo(self, text: str) -> str:
        """All but the lowercasing."""
        if self.settings.moses and self.language.spaced:
            return str(self._moses[1].detokenize(text.split(), unescape=False))
        text = " ".join(text.split())
        return _SPLITTER_SPACE.sub("", text) if self.settings.moses else text

    @functools.cached_property
    def _moses(self) -> tuple[Any, Any]:
        from sacremoses import MosesDetokenizer, MosesTokenizer  # slow to import

        return MosesTokenizer(self.language.code), MosesDetokenizer(self.language.code)


class Vocabulary:
    """SentencePiece BPE for one language. A character without a piece is spelt in bytes, never lost."""

    def __init__(self, pieces: bytes, spelling: Spelling) -> None:
        self.pieces, self.spelling = pieces, spelling
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=pieces)
        self.size: int = self._processor.get_piece_size()

    def encode(self, text: str) -> list[int]:
        return self.encode_spelt(self.spelling.apply(text))

    def encode_spelt(self, text: str) -> list[int]:
        ids: list[int] = self._processor.encode(text)
        return ids

    def decode(self, ids: Sequence[int]) -> str:
        return self.spelling.undo(self._processor.decode(list(ids)) if ids else "")


class Vocabularies(NamedTuple):
    source: Vocabulary
    target: Vocabulary

    @classmethod
    def read(cls, folder: Path, design: Design) -> "Vocabularies":
        def one(name: Path, code: str) -> Vocabulary:
            try:
                return Vocabulary(read_bytes(folder / name), Spelling(design.vocabulary, code))
            except RuntimeError:
                raise TermsteadyError(f"{folder / name} is damaged. Copy or train the model again.") from None

        names = file_names(design)
        return cls(one(names[0], design.source_language), one(names[-1], design.target_language))

    def files(self, design: Design) -> dict[Path, bytes]:
        return {name: side.pieces for name, side in zip(file_names(design), self, strict=False)}


def file_names(design: Design) -> list[Path]:
    return [Path("joint.spm")] if design.one_vocabulary else [Path("source.spm"), Path("target.spm")]


def learn_pieces(spelt: Iterable[str], size: int, coverage: float = VocabularySettings().coverage) -> bytes:
    """At most `size` pieces: a small text may not have that many."""
    pieces = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(spelt),
            model_writer=pieces,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=coverage,
            byte_fallback=True,
            max_sentence_length=1 << 15,
            normalization_rule_name="identity",  # the default would turn Chinese punctuation into ASCII
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            pad_id=PAD,
            unk_id=UNKNOWN,
            bos_id=OPEN,
            eos_id=CLOSE,
            control_symbols=["</d>", "<mask>"],
            minloglevel=2,
        )
    except (RuntimeError, ValueError) as error:
        needed = regex.search(r"required_chars\. \d+ vs (\d+)", str(error))
        raise TermsteadyError(
            f"vocabulary.size is {size}, but the corpora's characters alone need {needed[1]}. Raise it."
            if needed
            else f"No vocabulary could be learnt ({error}). Check that the corpora hold a sentence a line."
        ) from None
    return pieces.getvalue()
