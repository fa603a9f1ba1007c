"""Chinese, Simplified and Traditional."""

from collections.abc import Callable, Iterator, Sequence

import opencc
import rjieba

from termsteady.languages.base import Word
from termsteady.languages.cjk import CJK

_NAME_TAGS = frozenset(("nr", "nrt", "nrfg", "ns", "nt", "nz"))
_SAMPLE_CHARACTERS = 20_000


class _Simplified(dict[int, str]):
    """A table for `str.translate`: character by character, so that offsets stay true."""

    def __init__(self) -> None:
        self._convert = opencc.OpenCC("t2s").convert

    def __missing__(self, point: int) -> str:
        converted: str = self._convert(chr(point)) if point > 0x2E7F and not 0xD800 <= point < 0xE000 else ""
        self[point] = converted if len(converted) == 1 else chr(point)
        return self[point]


_SIMPLIFIED = _Simplified()


class Chinese(CJK):
    def _split_native(self, text: str, start: int) -> Iterator[Word]:
        position = 0
        for word, tag in rjieba.tag(text.translate(_SIMPLIFIED)):  # its dictionary is Simplified
            end = position + len(word)
            guessed = len(word) > 1 and not rjieba.has_word(word)
            yield Word(text[position:end], start + position, tag in _NAME_TAGS, guessed)
            position = end

    def normalized(self, word: str) -> str:
        return super().normalized(word).translate(_SIMPLIFIED)

    def script_adapter(self, segments: Sequence[str]) -> Callable[[str], str]:
        text = "".join(segments)
        sample = text[:: len(text) // _SAMPLE_CHARACTERS + 1]
        to_traditional = opencc.OpenCC("s2t").convert
        traditional = sum(a != b for a, b in zip(sample, sample.translate(_SIMPLIFIED), strict=True))
        simplified = sum(a != b for a, b in zip(sample, to_traditional(sample), strict=False))
        if traditional <= simplified:
            return lambda replacement: replacement.translate(_SIMPLIFIED)
        # Many characters, such as 里 and 于, belong to both: convert only what the document does not write.
        return lambda replacement: "".join(
            new if text.count(new) > text.count(old) else old
            for old, new in zip(replacement, to_traditional(replacement), strict=False)
        )
