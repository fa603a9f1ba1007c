"""How alike two names are in spelling and in sound, from 0 to 1."""

import functools
import re

from rapidfuzz.distance import Indel
from rapidfuzz.fuzz import partial_ratio, ratio

from termsteady.languages.text import Span, Text

# Sounds that transliteration between any two scripts tends to confuse fall into one class.
_DIGRAPHS = re.compile(r"(ph)|(c(?=[eiy])|[cszt]h|ts)|(ng\b)")
_CLASSES = str.maketrans("eiouybdgcqrvwzxjm", "aaaaaptkkklffsssn")
_REPEATS = re.compile(r"(.)\1+")


def sound(text: Text, span: Span) -> str:
    return "".join(lexeme.sound for lexeme in text.lexemes[span[0] : span[1]] if lexeme.letters)


@functools.lru_cache(maxsize=1 << 16)
def _skeleton(romanized: str) -> str:
    plain = _DIGRAPHS.sub(lambda match: "f" if match[1] else "s" if match[2] else "n", romanized)
    return _REPEATS.sub(r"\1", plain.translate(_CLASSES))


@functools.lru_cache(maxsize=1 << 16)
def sound_likeness(one: str, other: str) -> float:
    """Of two romanisations. Vowels alone agree by chance, so the consonants are counted again."""
    a, b = _skeleton(one), _skeleton(other)
    consonants = spelling_likeness(a.replace("a", "") or a, b.replace("a", "") or b)
    return (spelling_likeness(one, other) + spelling_likeness(a, b) + consonants) / 3


def likeness_within(name: str, text: str) -> float:
    """Of a romanised name and the stretch of a romanised text that sounds most like it."""
    name, text = _skeleton(name), _skeleton(text)
    return (partial_ratio if len(text) > len(name) else ratio)(name, text) / 100


def spelling_likeness(one: str, other: str) -> float:
    return Indel.normalized_similarity(one, other)
