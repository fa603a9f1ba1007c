"""Passages where the engine failed. Their links mean nothing, so their mentions neither vote nor change."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from termsteady.arrays import Indices, numbering
from termsteady.consistency.linked import Linked
from termsteady.languages.text import Span, Text

_SENTENCE_ENDS = frozenset(".!?。！？")
_LOOP_REPEATS = 8
_SHORT = 0.6  # of the usual length
_LINKED = 0.3  # link strength at which a source word counts as translated


class Fault(NamedTuple):
    kind: str  # as in Note
    segment: int
    source: Span


def silence_faults(linked: Linked) -> list[Fault]:
    faults = list(_faults(linked))
    starts = [fault.source[0] for fault in faults]
    for chain in linked.chains if faults else ():
        for mention in chain.mentions:
            index = bisect_left(starts, mention.source[0] + 1) - 1
            if index >= 0 and mention.source[0] < faults[index].source[1]:
                mention.silent, mention.guesses = True, []
    return faults


def short_segments(linked: Linked) -> set[int]:
    """Those whose translation is short enough to lack a sentence, in characters and in words alike."""
    in_words = _shares(np.diff(linked.source.firsts), np.diff(linked.target.firsts))
    return set(np.flatnonzero(np.maximum(_character_shares(linked), in_words) < _SHORT).tolist())


def _character_shares(linked: Linked) -> NDArray[np.float64]:
    return _shares(*(np.array([*map(len, side.segments)]) for side in (linked.source, linked.target)))


def _shares(source: Indices, target: Indices) -> NDArray[np.float64]:
    """Each translation's length, as a share of what is usual for a source of its length."""
    ratios = target / np.maximum(source, 1)
    return ratios / (np.median(ratios) or 1) if len(ratios) else ratios


def _suspects(linked: Linked) -> list[int]:
    """The segments that may be faulty: a quick test on all of them, which errs only towards more."""
    source, target = linked.source, linked.target
    count, spellings = len(source.segments), numbering()
    base = len(source.vocabulary) + len(target.vocabulary) + 1
    ours, theirs = (
        np.asarray(text.segment_of, np.intp) * base + text.column(lambda lexeme: spellings[lexeme.normalized])
        for text in (source, target)
    )
    distinct, repeats = np.unique(theirs, return_counts=True)
    suspect = (
        np.bincount(
            ours[np.asarray(source.content) & (np.append(distinct, -1)[distinct.searchsorted(ours)] != ours)]
            // base,
            minlength=count,
        )
        == 0
    )
    suspect[distinct[repeats >= _LOOP_REPEATS] // base] = True
    segments: list[int] = np.flatnonzero(suspect | linked.was_read).tolist()
    return segments


def _faults(linked: Linked) -> Iterator[Fault]:
    source, target = linked.source, linked.target
    shares = _character_shares(linked)
    for segment in _suspects(linked) if len(shares) else ():
        size = shares[segment]
        whole = (source.firsts[segment], source.firsts[segment + 1])
        ours, theirs = _content(source, segment), _content(target, segment)
        if not ours:
            continue
        if loops(theirs or target.words(segment)) and not loops(ours) and not loops([*"".join(ours)]):
            yield Fault("looping", segment, whole)
        elif _is_copy(source, target, segment, ours, theirs):
            yield Fault("untranslated", segment, whole)
        elif linked.was_read[segment]:
            missing = [span for span in _sentences(source, segment) if _is_unlinked(linked, span)]
            fewer = (
                len(list(_sentences(target, segment))) < len(list(_sentences(source, segment)))
                if missing
                else False
            )
            if missing and (
                (fewer and (size < 0.85 or len(shares) < 5)) or (missing == [whole] and len(ours) > 5)
            ):
                yield from (Fault("omitted", segment, span) for span in missing)


def _content(text: Text, segment: int) -> list[str]:
    words = range(text.firsts[segment], text.firsts[segment + 1])
    return [text.lexemes[word].normalized for word in words if text.content[word]]


def loops(words: list[str]) -> bool:
    """Whether some stretch of words is said over and over."""
    for start in range(0, max(len(words) - _LOOP_REPEATS, 0), 60):
        window = words[start : start + 120]
        counts = Counter(zip(window, window[1:], window[2:], strict=False))
        if sum(count for count in counts.values() if count >= _LOOP_REPEATS) > len(window) / 3:
            return True
    return False


def _is_copy(source: Text, target: Text, segment: int, ours: list[str], theirs: list[str]) -> bool:
    if source.language is target.language or len(ours) < 3:
        return False
    first, end = source.firsts[segment], source.firsts[segment + 1]
    plain = [word for word in range(first, end) if source.content[word] and not source.proper[word]]
    copied = set(theirs)
    return len(plain) > 1 and all(word in copied for word in ours) and len(theirs) <= len(ours) + 1


def _sentences(text: Text, segment: int) -> Iterator[Span]:
    start, end = text.firsts[segment], text.firsts[segment + 1]
    for word in range(start, end):
        if word + 1 == end or text.lexemes[word].text in _SENTENCE_ENDS:
            if any(lexeme.letters for lexeme in text.lexemes[start : word + 1]):
                yield start, word + 1
            start = word + 1


def _is_unlinked(linked: Linked, span: Span) -> bool:
    strengths = [float(linked.source_strength[word]) for word in range(*span) if linked.source.content[word]]
    return len(strengths) > 1 and sum(strength > _LINKED for strength in strengths) <= len(strengths) / 6
