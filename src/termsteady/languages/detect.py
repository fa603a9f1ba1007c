"""Tells a text's language."""

from collections.abc import Sequence

import py3langid
import regex

from termsteady.languages import Language, language

_SAMPLE_SEGMENTS = 100
_SAMPLE_CHARACTERS = 200  # from each of them
# The identifier also knows dialects and tiny languages, which win on short texts by chance.
_CANDIDATES = frozenset(
    """af ar bg bn ca cs da de el en es et fa fi fr gu he hi hr hu hy id is it ka km ko lo lt lv mk mn mr
    ms my nl no pl pt ro ru sk sl sq sr sv sw ta te th tl tr uk ur vi""".split()  # noqa: SIM905
)


def detect(segments: Sequence[str]) -> Language:
    """The main language of the segments, judged on a sample from their whole length."""
    filled = [segment for segment in segments if segment.strip()]
    sample = " ".join(
        segment[:_SAMPLE_CHARACTERS] for segment in filled[:: len(filled) // _SAMPLE_SEGMENTS + 1]
    )
    han, kana, letters = (
        len(regex.findall(pattern, sample))
        for pattern in (r"\p{Han}", r"[\p{Hiragana}\p{Katakana}]", r"\p{L}")
    )
    if 3 * (han + kana) > letters - han - kana:  # one of these characters says as much as three letters
        return language("ja" if kana > han / 10 else "zh")
    # Loading the identifier takes longer than checking a chapter, and English is usually one side.
    words = sample.lower().split()
    if (
        words.count("the") > len(words) / 50
        and sum(map(language("en").is_function_word, words)) > len(words) / 4
    ):
        return language("en")
    return language(next(code for code, _ in py3langid.rank(sample) if code in _CANDIDATES))


def given_or_detected(tag: str | None, segments: Sequence[str]) -> Language:
    return language(tag) if tag else detect(segments)
