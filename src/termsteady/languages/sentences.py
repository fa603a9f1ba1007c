"""Where sentences and clauses end."""

import regex
import sentencex

from termsteady.languages.base import Language

_CLOSERS = r"""[\p{Pe}\p{Pf}\p{Pi}"']*"""  # German closes a quotation with the mark that English opens with
_SENTENCE_END = regex.compile(rf"[\p{{STerm}}…]{_CLOSERS}\s*$")
_CLAUSE_END = regex.compile(rf"[\p{{Term}}…–—]{_CLOSERS}\s*$")
_TAIL = 12  # characters: enough for any run of closing marks


def sentence_spans(text: str, language: Language) -> list[tuple[int, int]]:
    """Spans without white space at their ends, which between them hold all other characters."""
    starts, position = [0], 0
    for sentence in sentencex.segment(language.code, text):
        # Only the places are taken from the splitter, so that it cannot lose any text.
        if (found := text.find(sentence := sentence.strip(), position)) < 0:
            break
        if has_letters(sentence) and has_letters(text[starts[-1] : found]):
            starts.append(found)
        position = found + len(sentence)
    spans = (stripped(text, start, end) for start, end in zip(starts, [*starts[1:], len(text)], strict=True))
    return [(start, end) for start, end in spans if start < end]


def sentences(text: str, language: Language) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, language)]


def stripped(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def ends_sentence(text: str, end: int | None = None) -> bool:
    return _ends(_SENTENCE_END, text, end)


def ends_clause(text: str, end: int | None = None) -> bool:
    return _ends(_CLAUSE_END, text, end)


def _ends(pattern: "regex.Pattern[str]", text: str, end: int | None) -> bool:
    end = len(text) if end is None else end
    return bool(pattern.search(text[max(end - _TAIL, 0) : end]))
