"""Chinese, Simplified and Traditional."""

from collections.abc import Callable, Sequence

import numpy as np
import opencc
import rjieba

from termsteady.arrays import numbered, numbering
from termsteady.languages.base import Cuts
from termsteady.languages.cjk import CJK

_NAME_TAGS = frozenset(("nr", "nrt", "nrfg", "ns", "nt", "nz"))
_RARE_CHARACTER, _RARE_WORD = 4e-5, 8e-6  # shares of running text
_SAMPLE_CHARACTERS = 20_000
_VARIETIES = (("gb2312", "t2s"), ("big5", "s2tw"))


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
    def _native_cuts(self, text: str) -> Cuts:
        distinct = numbering()
        numbers = numbered(rjieba.tag(text.translate(_SIMPLIFIED)), distinct)  # its dictionary is Simplified
        rows = [
            (
                len(word),
                word != "\n",
                tag in _NAME_TAGS,
                rjieba.has_word(word),
                self._frequencies.get(word, 0),
            )
            for word, tag in distinct
        ]
        table = np.array(rows, "intp, bool, bool, bool, float64")[numbers]
        sizes, is_word, tagged, known, share = (table[f"f{column}"] for column in range(5))
        orphans = np.concatenate(([False], is_word & (sizes == 1) & (share < _RARE_CHARACTER), [False]))
        # A rare word beside a character that seldom stands alone may hold the rest of a name: 诺 拉走.
        robbed = (sizes == 2) & (orphans[:-2] | orphans[2:]) & (share < _RARE_WORD)
        guessed, ends = robbed | ((sizes > 1) & ~known), sizes.cumsum()
        return Cuts(*(column[is_word] for column in (ends - sizes, ends, tagged, guessed)))

    def normalized(self, word: str) -> str:
        return super().normalized(word).translate(_SIMPLIFIED)

    def script_adapter(self, segments: Sequence[str]) -> Callable[[str], str]:
        text = "".join(segments)
        sample = text[:: len(text) // _SAMPLE_CHARACTERS + 1]
        # Characters such as 里 and 乾 belong to both varieties. Each standard says which are its own.
        charset, conversion = max(_VARIETIES, key=lambda variety: len(sample.encode(variety[0], "ignore")))
        convert = opencc.OpenCC(conversion).convert
        return lambda replacement: "".join(
            character if character.encode(charset, "ignore") else convert(character)
            for character in replacement
        )
