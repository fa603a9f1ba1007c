"""Finds the terms of a source document: the words and phrases that occur more than once."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from termsteady.languages.text import Span, Text

_MOST_WORDS = 5
_FREQUENT = 5.7  # Zipf frequency above which a lone character is grammar, unless the splitter says otherwise


@dataclass(frozen=True, slots=True)
class Term:
    text: str
    spans: list[Span]


def find_terms(source: Text) -> list[Term]:
    """Every repeated content word, and every repeated phrase that is more than a piece of a longer one."""
    repeated = {key: spans for key, spans in _repeated_phrases(source) if _is_term(source, spans)}
    starts = {span: key for key, spans in repeated.items() for span in spans}
    fragments = set()
    for key, spans in repeated.items():
        start, end = spans[0]
        for left in range(start, end):
            for right in range(left + 1, end + 1):
                part = starts.get((left, right), key)
                if (
                    part != key
                    and len(repeated[part]) <= len(spans)
                    and _is_fragment(source, (left, right), spans[0])
                ):
                    fragments.add(part)
    kept = [(key, spans) for key, spans in repeated.items() if key not in fragments]
    return [Term(source.surface(*spans[0]), _with_glued(source, key, spans)) for key, spans in kept]


def _with_glued(source: Text, key: str, spans: list[Span]) -> list[Span]:
    """Adds the places where a name's first or last character went into a neighbouring word: 米 拉走."""
    if source.language.spaced or len(key) < 2 or not any(source.proper[slice(*spans[0])]):
        return spans
    taken = {word for span in spans for word in range(*span)}
    glued = [
        (start, end)
        for start, end in source.find(key)
        if end - start > 1
        and taken.isdisjoint(range(start, end))
        # A neighbour that is a name itself makes a longer name: 塔马林 does not mention 马林.
        and not any(source.proper[word] and source.keys[word] not in key for word in (start, end - 1))
    ]
    return sorted(spans + glued)


def _word_keys(source: Text) -> list[str]:
    """Each word as part of a term, or "" where no term can pass."""
    language = source.language
    keys = []
    for word, lexeme in enumerate(source.lexemes):
        if not lexeme.letters:
            keys.append("-" * _is_hyphen(source, word))
        elif source.proper[word] >= 0.5 and not language.declines_names:
            keys.append(lexeme.normalized + "\0" * language.spaced)  # Ivory is not ivory, nor Lucas Luca
        else:
            keys.append(source.keys[word] or lexeme.normalized)
    return keys


def _repeated_phrases(source: Text) -> Iterator[tuple[str, list[Span]]]:
    """Grows phrases a word at a time, from those that repeat, so that the cost stays linear."""
    keys = _word_keys(source)
    separator = " " if source.language.spaced else ""
    # Without spaces, one string may be split in several ways, so phrases of all lengths share a table.
    places: dict[str, list[Span]] = defaultdict(list)
    growing = [(key, word) for word, key in enumerate(keys) if key and key != "-"]
    for length in range(1, _MOST_WORDS + 1):
        for key, start in growing:
            places[key].append((start, start + length))
        growing = [
            (key + separator + keys[start + length], start)
            for key, start in growing
            if start + length < source.firsts[source.segment_of[start] + 1]
            and keys[start + length]
            and (len(places[key]) > 1 or (not separator and len(key) < 3))
        ]
    for key, spans in places.items():
        if len(spans) > 1:
            apart: list[Span] = []
            for span in sorted(spans):
                inside = in_compound(source, span) or _is_syllable(source, span)
                if (not apart or apart[-1][1] <= span[0]) and not inside:
                    apart.append(span)
            if len(apart) > 1:
                yield key, apart


def _is_hyphen(source: Text, word: int) -> bool:
    is_dash = 0 < word < len(source.lexemes) and source.lexemes[word].text in "-‐"
    return is_dash and source.touches_previous(word) and source.touches_previous(word + 1)


def in_compound(source: Text, span: Span) -> bool:
    """The "log" of "log-in" is no mention of "log", though "Paris-based" does mention Paris."""
    start, end = span
    return source.proper[start] < 0.5 and (_is_hyphen(source, start - 1) or _is_hyphen(source, end))


def _is_syllable(source: Text, span: Span) -> bool:
    """One character inside a longer name is shared by many names, and mentions none."""
    start, end = span
    single = end - start == 1 == len(source.lexemes[start].text) and not source.language.spaced
    return single and (source.cuts_word(start, end) or source.name_beside(start, end) > 0)


def _is_term(source: Text, spans: list[Span]) -> bool:
    start, end = spans[0]
    if source.language.spaced:
        edges = sorted((source.proper[start], source.proper[end - 1]))
        if not (source.content[start] and source.content[end - 1]) or (edges[0] == 0 and edges[1] > 0.5):
            return False  # "Mira said" is a name and a verb, not a term
        return source.content[start:end].count(False) < 2 or edges[0] > 0.5
    if end - start == 1:
        return source.content[start]
    # A character that is grammar elsewhere belongs to a name if the splitter mostly ties it in.
    for position in range(end - start):
        lexeme = source.lexemes[start + position]
        if len(lexeme.text) > 1 and not lexeme.key:
            return False
        if len(lexeme.text) == 1 and (
            lexeme.frequency > _FREQUENT or (not lexeme.key and source.language.encoded_joined)
        ):
            tied = sum(
                b - a == 1
                or (0 < position < b - a and source.glued[a + position])
                or (position + 1 < b - a and source.glued[a + position + 1])
                for a, b in spans
            )
            if 2 * tied <= len(spans):
                return False
    return True


def _is_fragment(source: Text, part: Span, whole: Span) -> bool:
    """Whether a phrase that only ever occurs inside a longer one has no life of its own."""
    start, end = part
    named = [proper >= 0.5 for proper in source.proper[whole[0] : whole[1]]]
    inside = named[start - whole[0] : end - whole[0]]
    if not source.language.spaced and len(source.surface(start, end)) == 1:
        return True
    # A name stays a term even if the same ordinary word always stands beside it.
    beside = named[max(start - whole[0] - 1, 0) : start - whole[0]] + named[end - whole[0] :][:1]
    return not all(inside) or any(beside)
