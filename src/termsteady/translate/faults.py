"""Answers that came back in good order but are no translation."""

from collections import Counter
from collections.abc import Sequence

from termsteady.consistency.faults import loops
from termsteady.languages import Language
from termsteady.languages.sentences import ends_sentence, has_letters, sentences
from termsteady.translate.engine import Rejected
from termsteady.translate.paragraphs import is_long, letters

_PROSE_WORDS = 3  # without a capital: "Lord of the Rings" has two
_LEANING = 1.0  # on the Zipf scale, so words ten times as common in the source language
_LOOP_GROWTH = 2  # a laugh may be many words for one, but is not much longer
_REPEAT_LETTERS = 16  # two short sentences may well have one translation


def fault(texts: Sequence[str], translation: str, languages: tuple[Language, Language]) -> Rejected | None:
    source, target = languages
    if not translation.strip():
        return Rejected("the answer was empty")
    ours = [sentence for text in texts for sentence in sentences(text, source)]
    theirs = [sentence for line in translation.split("\n") for sentence in sentences(line, target)]
    growth = len(translation) * letters(target) / (sum(map(len, texts)) * letters(source))
    # In a paragraph, realignment finds the sentence that was broken off.
    stops_early = len(ours) == 1 and growth < 1 and ends_sentence(ours[0]) and not ends_sentence(translation)
    if stops_early and is_long(ours[0], source):
        return Rejected("the answer stops in the middle of the sentence", too_long=True)
    if growth > _LOOP_GROWTH and loops([word.text.lower() for word in target.split(translation)]):
        return Rejected("the answer repeats itself over and over")
    if len(ours) > 1 and _repeats(theirs, _REPEAT_LETTERS // letters(target)) > _repeats(ours, 0):
        return Rejected("the answer has a sentence twice")
    copied = set(map(_letters_of, [*theirs, translation]))
    if source is not target and any(_letters_of(s) in copied and _is_prose(s, languages) for s in ours):
        return Rejected("the answer is a copy of the source")
    return None


def _repeats(found: list[str], shortest: int) -> int:
    return sum(count - 1 for sentence, count in Counter(found).items() if len(sentence) >= shortest)


def _letters_of(text: str) -> str:
    return "".join(filter(str.isalpha, text))


def _is_prose(sentence: str, languages: tuple[Language, Language]) -> bool:
    """Names, titles and text that is already in another language rightly stay as they are."""
    source, target = languages
    words = [word.text for word in source.split(sentence) if has_letters(word.text)]
    if not source.spaced and target.spaced:
        return not all(source.sound(word) == word.lower() for word in words)
    plain = [word for word in words if not word[0].isupper()]
    leaning = sum(_commonness(word, source) - _commonness(word, target) for word in plain)
    return leaning > _LEANING and (len(plain) >= _PROSE_WORDS or ends_sentence(sentence))


def _commonness(word: str, language: Language) -> float:
    return language.frequency(word) + language.is_function_word(word)
