"""Chinese, Simplified and Traditional."""

from collections.abc import Callable, Iterator, Sequence

import opencc
import rjieba

from termsteady.languages.base import Word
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
    def _split_native(self, text: str, start: int) -> Iterator[Word]:
        tagged: list[tuple[str, str]] = rjieba.tag(
            text.translate(_SIMPLIFIED)
        )  # its dictionary is Simplified
        orphans = [
            False,
            *(len(word) == 1 and self._is_rare(word, _RARE_CHARACTER) for word, _ in tagged),
            False,
        ]
        position = 0
        for index, (word, tag) in enumerate(tagged):
            end = position + len(word)
            # A rare word beside a character that seldom stands alone may hold the rest of a name: 诺 拉走.
            robbed = (
                len(word) == 2 and (orphans[index] or orphans[index + 2]) and self._is_rare(word, _RARE_WORD)
            )
            guessed = robbed or (len(word) > 1 and not rjieba.has_word(word))
            yield Word(text[position:end], start + position, tag in _NAME_TAGS, guessed)
            position = end

    def _is_rare(self, simplified: str, limit: float) -> bool:
        return self._frequencies.get(simplified, 0) < limit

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
