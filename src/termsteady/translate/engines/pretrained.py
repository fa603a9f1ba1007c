"""Hugging Face sequence-to-sequence models, run by CTranslate2 in int8."""

import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import ctranslate2

from termsteady.errors import TermsteadyError
from termsteady.extras import from_extra
from termsteady.languages import language
from termsteady.translate.engine import Answer, Rejected, Request, Traits
from termsteady.translate.engines import Tags
from termsteady.translate.engines.families import framing
from termsteady.translate.engines.store import SETTINGS, converted
from termsteady.translate.options import TranslateOptions
from termsteady.translate.paragraphs import letters

_END = "</s>"
_BATCH_SIZE = 16
_PARAGRAPH = 384  # letters: T5 breaks off after about 128 tokens of output, and the others do no better
_GROWTH, _SLACK = 3, 16  # an output of more tokens than this many times its input's, plus these, is a loop
_UNREPEATED = 4  # tokens, in the second try at a sentence that looped

_Tokenizer = tuple[Callable[[str], list[str]], Callable[[list[str]], str]]


class Pretrained:
    def __init__(self, name: str | None, tags: Tags, options: TranslateOptions) -> None:
        source, target = (language(tag) for tag in tags)
        name = name or f"Helsinki-NLP/opus-mt-{source.code}-{target.code}"
        folder = converted(name)
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        try:
            settings = json.loads((folder / SETTINGS).read_bytes())
            vocabulary = json.loads(min(folder.glob("s*_vocabulary.json")).read_bytes())
            self._encode, self._decode = _tokenizer(folder)
            self._runtime = _runtime(folder, cores)
        except (OSError, RuntimeError, ValueError) as error:
            raise TermsteadyError(
                f"The converted model in {folder} cannot be loaded ({error}). Delete it and run again."
            ) from error
        self._framing = framing(name, settings, set(vocabulary), tags)
        self._separator, self._beam = " " * source.spaced, options.beam
        self._longest = settings.get("max_position_embeddings") or settings.get("n_positions") or 512
        self.traits = Traits(
            f"{folder.name} {self._framing} {self._beam}",
            # These were trained on single sentences, and drop text from anything longer.
            "sentence" if settings["model_type"] in ("marian", "m2m_100") else "paragraph",
            _PARAGRAPH // letters(source),
            batch_size=_BATCH_SIZE,
            concurrency=self._runtime.num_translators,
        )

    def translate(self, requests: Sequence[Request]) -> list[Answer]:
        texts = (self._framing.prompt + self._separator.join(request.texts) for request in requests)
        sources = [[*self._framing.source, *self._encode(text), _END] for text in texts]
        outputs = iter(self._search([source for source in sources if len(source) <= self._longest]))
        answers: list[Answer] = []
        for request, source in zip(requests, sources, strict=True):
            if len(source) > self._longest:
                answers.append(Rejected(f"it is longer than the model's {self._longest} tokens", True))
                continue
            output = next(outputs)
            if output is None and len(request.texts) == 1 and _GROWTH * len(source) < self._longest:
                (output,) = self._search([source], _UNREPEATED)
            answers.append(Rejected("the model did not come to an end", True) if output is None else [output])
        return answers

    def _search(self, sources: list[list[str]], unrepeated: int = 0) -> list[str | None]:
        """None for an output that was cut off."""
        results = self._runtime.translate_batch(
            sources,
            target_prefix=[list(self._framing.target)] * len(sources) if self._framing.target else None,
            beam_size=self._beam,
            max_input_length=0,
            max_decoding_length=min(_GROWTH * max(map(len, sources), default=0) + _SLACK, self._longest - 1),
            no_repeat_ngram_size=unrepeated,
            disable_unk=True,
            return_end_token=True,
        )
        outputs = (result.hypotheses[0][len(self._framing.target) :] for result in results)
        return [self._decode(tokens[:-1]) if tokens[-1:] == [_END] else None for tokens in outputs]


def _runtime(folder: Path, cores: int) -> Any:
    if ctranslate2.get_cuda_device_count():
        with suppress(RuntimeError, ValueError):  # a driver without the CUDA libraries
            runtime = ctranslate2.Translator(str(folder), device="cuda", compute_type="int8_float32")
            runtime.translate_batch([[_END]], max_decoding_length=1)
            return runtime
    # A batch to a core, so that the output does not depend on how many there are.
    return ctranslate2.Translator(str(folder), compute_type="int8", inter_threads=cores, intra_threads=1)


def _tokenizer(folder: Path) -> _Tokenizer:
    """Neither way needs transformers, which takes seconds to import, and neither reads "</s>" as a token."""
    if models := sorted([*folder.glob("*.spm"), *folder.glob("*.model")]):  # source.spm, then target.spm
        with from_extra("translate", "A Hugging Face translator"):
            from sentencepiece import SentencePieceProcessor

        source, target = (SentencePieceProcessor(model_file=str(models[index])) for index in (0, -1))
        # Marian's vocabulary has pieces that only the source's model knows, and these keep their mark.
        return source.encode_as_pieces, lambda tokens: target.decode_pieces(tokens).replace("▁", " ").strip()

    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_str((folder / "tokenizer.json").read_text(encoding="utf-8"))
    tokenizer.no_truncation()
    tokenizer.no_padding()

    def encode(text: str) -> list[str]:
        tokens = tokenizer.encode(text, add_special_tokens=False).tokens
        return [part for token in tokens for part in (token if token == _END else [token])]

    return encode, tokenizer.decoder.decode
