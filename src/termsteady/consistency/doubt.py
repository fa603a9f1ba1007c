"""Decides which segments need the encoder. Counting and search settle most mentions far more cheaply."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from termsteady.consistency.capitals import Capitals
from termsteady.consistency.chains import Chain, Guess, Mention
from termsteady.consistency.enforce import allowed_places, wording_of
from termsteady.consistency.faults import short_segments
from termsteady.consistency.likeness import sound, sound_likeness, spelling_likeness
from termsteady.consistency.linked import Linked
from termsteady.languages.text import Span

_SAME_NAME = 0.6  # sound likeness
_LOOKALIKE = 0.7  # spelling likeness
_SAMPLE = 40  # mentions
_FOUND = 0.9  # the probability of a rendering that search found
_WITNESSES = 3  # agreeing mentions that are read for a chain in doubt, to describe its choice


class Doubt:
    """Three rounds: learn each term's rendering, read where it is missing, and read all if it may lose."""

    def __init__(self, linked: Linked) -> None:
        self._linked, self._capitals = linked, Capitals(linked.target)
        self._usual: dict[Chain, str] = {}

    def first_round(self) -> set[int]:
        linked = self._linked
        wanted = short_segments(linked)
        for chain in sorted(linked.chains, key=lambda chain: len(chain.mentions)):
            if chain.entry:
                continue
            if key := self._copied(chain) or self._plain_name(chain):
                self._usual[chain] = key
            else:
                segments = list(dict.fromkeys(mention.segment for mention in chain.mentions))
                needed = min(1 + len(segments) // 4, 4) - len(wanted.intersection(segments))
                spread = segments[:: max(len(segments) // 12, 1)]
                cheapest = sorted(set(spread) - wanted, key=lambda s: (len(linked.source.segments[s]), s))
                wanted.update(cheapest[: max(needed, 0)])
        return wanted

    def second_round(self) -> set[int]:
        linked, target = self._linked, self._linked.target
        missing: list[tuple[Chain, str, list[Mention]]] = []
        explained: dict[int, Span] = {}  # target words that are some term's usual rendering, and that term
        for chain in linked.chains:
            if chain.entry and chain.entry.leave:
                continue
            key = self._usual.setdefault(chain, chain.entry.rendering if chain.entry else _likeliest(chain))
            places, lacking = self._places(chain, key), []
            for segment, group in groupby(chain.mentions, lambda mention: mention.segment):
                mentions, present = list(group), target.within(places, segment)
                if not linked.was_read[segment]:
                    for mention, span in zip(mentions, present, strict=False):
                        mention.guesses = [Guess(span, key, _FOUND)]
                for start, end in present:
                    for word in range(start, end):
                        explained[word] = mentions[0].source
                lacking += mentions[len(present) :]
            missing.append((chain, key, lacking))

        wanted: set[int] = set()
        for chain, key, lacking in missing:
            segments = set(self._in_doubt(chain, key, lacking, explained))
            if segments:
                agreeing = [m.segment for m in chain.mentions if m.guesses and m.guesses[0].key == key]
                agreeing.sort(
                    key=lambda s: (not linked.was_read[s] and s not in wanted, len(target.segments[s]))
                )
                wanted |= segments | set(agreeing[:_WITNESSES])
        return {segment for segment in wanted if not linked.was_read[segment]}

    def third_round(self) -> set[int]:
        linked, target = self._linked, self._linked.target
        wanted: set[int] = set()
        for chain, key in self._usual.items():
            guesses = [mention.guesses[0] for mention in chain.mentions if mention.guesses]
            votes = Counter(guess.key for guess in guesses)
            ours = votes.pop(key, 0)
            if ours and votes and not chain.entry:
                foreign = any(target.is_foreign(*span) for span in target.find(key)[:1])
                if foreign or (3 * max(votes.values()) > ours and self._may_be_name(chain, key)):
                    wanted.update(mention.segment for mention in chain.mentions if mention.guesses)
        return {segment for segment in wanted if not linked.was_read[segment]}

    def _places(self, chain: Chain, key: str) -> list[Span]:
        target = self._linked.target
        if not chain.entry:
            return target.find(key)
        places = allowed_places(target, wording_of(chain.entry, target))
        return sorted(span for span in places if not target.cuts_word(*span))

    def _copied(self, chain: Chain) -> str:
        """The term itself, if it is a foreign word of the source that the translation mostly takes over."""
        source, target, text = self._linked.source, self._linked.target, chain.term.text
        if not source.is_foreign(*chain.term.first):
            return ""
        segments = [mention.segment for mention in chain.mentions[:_SAMPLE]]
        copies = [segment for segment in segments if text in target.segments[segment]]
        if 2 * len(copies) < len(segments):
            return ""
        offset, words = target.segments[copies[0]].index(text), target.firsts[copies[0] : copies[0] + 2]
        start, end = (bisect_left(target.starts, at, *words) for at in (offset, offset + len(text)))
        return target.key(start, end) if start < end and target.surface(start, end) == text else ""

    def _plain_name(self, chain: Chain) -> str:
        """The capitalised words that stand in most of a term's segments and sound like it, if any do."""
        source, target = self._linked.source, self._linked.target
        segments = dict.fromkeys(mention.segment for mention in chain.mentions[:_SAMPLE])
        found = [self._capitals.names(segment) for segment in segments]
        name, scores = sound(source, chain.term.first), {}
        for key, count in Counter(key for names in found for key in names).most_common(4):
            span, own = next(names[key] for names in found if key in names)
            if 2 * count >= len(segments) and not target.is_foreign(*span):
                scores[key] = sound_likeness(name, own)
        best = max(scores, key=scores.__getitem__, default="")
        return best if best and scores[best] >= _SAME_NAME else ""

    def _is_capitalised(self, key: str) -> bool:
        target = self._linked.target
        places = target.find(key)[:20]
        return target.has_capitals and 2 * sum(target.properness(*span) >= 0.5 for span in places) > len(
            places
        )

    def _may_be_name(self, chain: Chain, key: str) -> bool:
        if self._linked.target.has_capitals:
            return self._is_capitalised(key)
        return any(self._linked.source.proper[slice(*chain.term.first)])

    def _in_doubt(
        self, chain: Chain, key: str, lacking: list[Mention], explained: dict[int, Span]
    ) -> Iterator[int]:
        target = self._linked.target
        if chain.entry or not self._is_capitalised(key):
            # Ordinary words with no clear majority are not drifting, just varied.
            untranslated = any(target.is_foreign(*span) for span in target.find(key)[:1])
            firm = (
                chain.entry
                or untranslated
                or self._may_be_name(chain, key)
                or 3 * len(lacking) <= len(chain.mentions)
            )
            yield from (m.segment for m in lacking if firm or m.segment in self._capitals.untranslated)
            return
        # A name can only have drifted into capitalised words that are not accounted for.
        short, parts = {mention.segment for mention in lacking}, key.split()
        for segment, mentions in groupby(chain.mentions, lambda mention: mention.segment):
            if self._linked.was_read[segment]:
                continue
            words = self._capitals.words(segment)
            if segment in short:
                # A longer phrase around the name accounts for nothing: it may hold the very slip.
                own = {word for mention in mentions for word in range(*mention.source)}
                others = (explained.get(word) for word in words if target.keys[word] not in parts)
                if any(not other or not own.isdisjoint(range(*other)) for other in others):
                    yield segment
                    continue
            loose = (target.keys[word] for word in words if word not in explained)
            if any(1 > spelling_likeness(other, part) >= _LOOKALIKE for other in loose for part in parts):
                yield segment


def _likeliest(chain: Chain) -> str:
    support: dict[str, float] = defaultdict(float)
    for mention in chain.mentions:
        for guess in mention.guesses[:1]:
            support[guess.key] += guess.probability
    return max(support, key=support.__getitem__, default="")
