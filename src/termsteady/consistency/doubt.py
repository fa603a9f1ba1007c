"""Decides which segments need the encoder. Counting and search settle most mentions far more cheaply."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from termsteady.consistency.chains import Chain, Guess, Mention
from termsteady.consistency.enforce import allowed_places, wording_of
from termsteady.consistency.evidence import burst
from termsteady.consistency.faults import length_shares
from termsteady.consistency.likeness import sound, sound_likeness, spelling_likeness
from termsteady.consistency.linked import Linked
from termsteady.languages.text import Span, Text

_TERM_MENTIONS, _TERM_BURST = 4, 2.0  # what makes ordinary words a term of this document
_COMPANY = 0.5  # Dice coefficient at which a capitalised word may be a term's rendering
_SAME_NAME = 0.6  # sound likeness
_LOOKALIKE = 0.7  # spelling likeness
_FOUND = 0.9  # the probability of a rendering that search found
_WITNESSES = 3  # agreeing mentions that are read for a chain in doubt, to describe its choice
_SHORT = 0.6  # of the usual length, below which a translation may omit something


class _Names:
    """The capitalised and the untranslated words of a translation, by segment."""

    def __init__(self, target: Text) -> None:
        self.words: dict[int, list[int]] = defaultdict(list)
        self.runs: dict[int, dict[str, Span]] = defaultdict(dict)
        self.untranslated: set[int] = set()
        for word, lexeme in enumerate(target.lexemes):
            foreign = lexeme.letters and lexeme.script != target.script
            if foreign:
                self.untranslated.add(target.segment_of[word])
            if foreign or (lexeme.capital and target.content[word]):
                self.words[target.segment_of[word]].append(word)
        for segment, words in self.words.items():
            named = [word for word in words if target.proper[word] >= 0.5]
            for _, run in groupby(enumerate(named), lambda pair: pair[1] - pair[0]):
                first, *rest = (word for _, word in run)
                span = (first, first + len(rest) + 1)
                self.runs[segment].setdefault(target.key(*span), span)
        self.keys = {
            segment: {target.keys[word] for word in words if target.proper[word] >= 0.5}
            for segment, words in self.words.items()
        }
        self.spread = Counter(key for keys in self.keys.values() for key in keys)


def worth_following(chains: list[Chain], source: Text, target: Text) -> list[Chain]:
    """The chains that may be names, terms of art, or words left untranslated. Others are free to vary."""
    names = _Names(target)
    by_capitals = target.has_capitals and not (source.has_capitals and not source.language.capitalises_nouns)

    def keeps_a_name_company(segments: set[int]) -> bool:
        shared = Counter(key for segment in segments for key in names.keys.get(segment, ()))
        return any(
            n > 1 and 2 * n >= _COMPANY * (len(segments) + names.spread[key]) for key, n in shared.items()
        )

    def is_worth(chain: Chain) -> bool:
        spans, segments = chain.term.spans, {mention.segment for mention in chain.mentions}
        start, end = spans[0]
        if chain.entry or any(chain.term.text in target.segments[s] for s in segments & names.untranslated):
            return True
        # Any string of Chinese words is unknown as a whole, so that alone makes it no term.
        words = source.language.spaced or all(len(lexeme.text) > 1 for lexeme in source.lexemes[start:end])
        if words and len(spans) >= _TERM_MENTIONS and burst(source, spans) >= _TERM_BURST:
            return True
        guessed = any(source.proper[start:end]) or any(source.glued[start:end])
        if not by_capitals:
            return guessed
        if source.language.capitalises_nouns:
            guessed = guessed and source.lexemes[start].frequency < 3.5
        return (guessed and any(names.keys.get(segment) for segment in segments)) or (
            burst(source, spans) >= _TERM_BURST and keeps_a_name_company(segments)
        )

    return [chain for chain in chains if is_worth(chain)]


class Doubt:
    """Three rounds: learn each term's rendering, read where it is missing, and read all if it may lose."""

    def __init__(self, linked: Linked) -> None:
        self._linked, self._names = linked, _Names(linked.target)
        self._usual: dict[Chain, str] = {}

    def first_round(self) -> set[int]:
        linked = self._linked
        wanted = {segment for segment, share in enumerate(length_shares(linked)) if share < _SHORT}
        for chain in sorted(linked.chains, key=lambda chain: len(chain.mentions)):
            if chain.entry:
                continue
            if key := self._plain_name(chain):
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
        explained: set[int] = set()  # target words that are some term's usual rendering
        for chain in linked.chains:
            if chain.entry and chain.entry.leave:
                continue
            key = self._usual.setdefault(chain, chain.entry.rendering if chain.entry else _likeliest(chain))
            places = defaultdict(list)
            for span in self._places(chain, key):
                places[target.segment_of[span[0]]].append(span)
            lacking = []
            for segment, group in groupby(chain.mentions, lambda mention: mention.segment):
                mentions = list(group)
                if not linked.was_read[segment]:
                    for mention, span in zip(mentions, places[segment], strict=False):
                        mention.guesses = [Guess(span, key, _FOUND)]
                explained.update(word for span in places[segment] for word in range(*span))
                lacking += mentions[len(places[segment]) :]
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
                if foreign or 3 * max(votes.values()) > ours:
                    wanted.update(mention.segment for mention in chain.mentions if mention.guesses)
        return {segment for segment in wanted if not linked.was_read[segment]}

    def _places(self, chain: Chain, key: str) -> list[Span]:
        target = self._linked.target
        if not chain.entry:
            return target.find(key) if key else []
        places = allowed_places(target, wording_of(chain.entry, target))
        return sorted(span for span in places if not target.cuts_word(*span))

    def _plain_name(self, chain: Chain) -> str:
        """The capitalised words that stand in most of a term's segments and sound like it, if any do."""
        source, target = self._linked.source, self._linked.target
        segments = {mention.segment for mention in chain.mentions[:40]}
        spans = {key: span for segment in sorted(segments) for key, span in self._names.runs[segment].items()}
        counts = Counter(key for segment in sorted(segments) for key in self._names.runs[segment])
        name = sound(source, chain.term.first)
        scores = {
            key: sound_likeness(name, sound(target, spans[key]))
            for key, count in counts.most_common(4)
            if 2 * count >= len(segments) and not target.is_foreign(*spans[key])
        }
        best = max(scores, key=scores.__getitem__, default="")
        return best if best and scores[best] >= _SAME_NAME else ""

    def _in_doubt(self, chain: Chain, key: str, lacking: list[Mention], explained: set[int]) -> Iterator[int]:
        target = self._linked.target
        places = target.find(key) if key else []
        capitals = sum(target.properness(*span) >= 0.5 for span in places[:20])
        if chain.entry or not (target.has_capitals and 2 * capitals > len(places[:20])):
            # Ordinary words with no clear majority are not drifting, just varied.
            named = not target.has_capitals and any(self._linked.source.proper[slice(*chain.term.first)])
            untranslated = bool(places) and target.is_foreign(*places[0])
            firm = chain.entry or named or untranslated or 2 * len(lacking) <= len(chain.mentions)
            yield from (m.segment for m in lacking if firm or m.segment in self._names.untranslated)
            return
        # A name can only have drifted into capitalised words that are not accounted for.
        short, parts = {mention.segment for mention in lacking}, key.split()
        unread = {m.segment for m in chain.mentions if not self._linked.was_read[m.segment]}
        yield from short - unread
        for segment in unread:
            loose = [word for word in self._names.words[segment] if word not in explained]
            if any(
                segment in short
                or any(1 > spelling_likeness(target.keys[word], part) >= _LOOKALIKE for part in parts)
                for word in loose
            ):
                yield segment


def _likeliest(chain: Chain) -> str:
    support: dict[str, float] = defaultdict(float)
    for mention in chain.mentions:
        for guess in mention.guesses[:1]:
            support[guess.key] += guess.probability
    return max(support, key=support.__getitem__, default="")
