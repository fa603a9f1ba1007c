"""The named features that the choice model and the drift model weigh."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, TypeVar, TypeVarTuple

from termsteady.align.encoder import Floats
from termsteady.consistency.chains import Candidate, Chain, Mention
from termsteady.consistency.likeness import likeness_within, sound, sound_likeness, spelling_likeness
from termsteady.consistency.linked import Linked
from termsteady.consistency.terms import Term
from termsteady.languages.text import Span, Text

Features = dict[str, float]
T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_NEARBY = 60  # words
_SAMPLE = 12  # mentions of a candidate that are enough to describe it


def _count(number: float) -> float:
    """Capped, so that a name with thousands of mentions stays within what the models were fitted on."""
    return math.log1p(min(number, 40))


def tally(votes: int, rendered: int, distinct: int, mentions: int) -> Features:
    """How firmly a chain holds to its choice."""
    return {
        "choice_count": _count(votes),
        "choice_share": votes / rendered,
        "distinct_share": distinct / mentions,
    }


def _frequencies(text: Text, span: Span) -> tuple[float, float]:
    """That of the span's rarest word, and that of the span."""
    lexemes = text.lexemes[slice(*span)]
    rarest = min([lexeme.frequency for lexeme in lexemes if lexeme.letters] or [lexemes[0].frequency])
    # Characters of a name are common one by one, but unknown together.
    return rarest, rarest if text.language.spaced else text.language.frequency(text.surface(*span))


def _shape(text: Text, span: Span) -> Features:
    rarest, frequency = _frequencies(text, span)
    return {
        "rarest_word": rarest,
        "frequency": frequency,
        "words": min(sum(text.content[slice(*span)]), 5),
        "size": min(len(text.surface(*span)) / (3 if text.language.spaced else 1), 8),
    }


def _properness(text: Text, spans: Sequence[Span]) -> float:
    return sum(text.properness(*span) for span in spans) / len(spans)


def burst(source: Text, term: Term) -> float:
    """By how many powers of ten the document uses a term more than the language does."""
    expected = len(source.keys) * 10 ** (max(_frequencies(source, term.first)[1], 1) - 9)
    return min(math.log10(len(term.places) / expected), 5)


def _named(prefix: str, features: Features) -> Features:
    return {f"{prefix}_{name}": value for name, value in features.items()}


def _once(method: Callable[["Evidence", *Arguments], T]) -> Callable[["Evidence", *Arguments], T]:
    """Unlike `functools.cache` on a bound method, this makes no cycle that would keep a whole book alive."""

    def remembering(self: "Evidence", *arguments: *Arguments) -> T:
        if (key := (method, *arguments)) not in self.remembered:
            self.remembered[key] = method(self, *arguments)
        result: T = self.remembered[key]
        return result

    return remembering


class Evidence:
    """What one document shows about its chains. Make it after their renderings are settled."""

    def __init__(self, linked: Linked) -> None:
        self._linked, self._source, self._target = linked, linked.source, linked.target
        self.remembered: dict[tuple[object, ...], Any] = {}
        # For each target word, the mentions that it renders in a way that their term repeats.
        self._claims: dict[int, list[tuple[Chain, Span, float]]] = defaultdict(list)
        self._owners: dict[str, list[tuple[Chain, int]]] = defaultdict(list)
        self._rendered: dict[Span, list[Span]] = defaultdict(list)  # the source spans of a target span
        for chain in linked.chains:
            groups = defaultdict(list)
            for mention in chain.mentions:
                if mention.target:
                    self._rendered[mention.target].append(mention.source)
                groups[mention.key].append(mention)
            for key, mentions in groups.items():
                if key and len(mentions) > 1:
                    self._owners[key].append((chain, len(mentions)))
                    for mention in mentions:
                        for word in range(*mention.target or (0, 0)):
                            self._claims[word].append(
                                (chain, mention.source, len(mentions) / len(chain.mentions))
                            )

    def renders_more(self, mention: Mention) -> bool:
        """Whether the same target words render a longer term: "Long March" around "March"."""
        start, end = mention.source
        around = self._rendered.get(mention.target or (0, 0), ())
        return self._source.language.spaced and any(
            a <= start and end <= b and b - a > end - start for a, b in around
        )

    @_once
    def is_name(self, chain: Chain, choice: Candidate) -> bool:
        """Capitals are the best sign, so a side that has telling ones decides."""
        source, target, sample = self._source, self._target, self._sample(choice)
        sides = {
            source: _properness(source, chain.term.spans[:_SAMPLE]),
            target: _properness(target, [mention.target for mention in sample if mention.target]),
        }
        if telling := [
            p for text, p in sides.items() if text.has_capitals and not text.language.capitalises_nouns
        ]:
            return min(telling) >= 0.5
        return (max if self.candidate(chain, choice)["sounds_like_term"] > 0.6 else min)(
            sides.values()
        ) >= 0.5

    @_once
    def term(self, chain: Chain) -> Features:
        source, term = self._source, chain.term
        return _shape(source, term.first) | {
            "proper": _properness(source, term.spans[:_SAMPLE]),
            "count": _count(len(term.places)),
            "burst": burst(source, term),
        }

    @_once
    def candidate(self, chain: Chain, candidate: Candidate) -> Features:
        target, linked, count = self._target, self._linked, len(candidate.mentions)
        sample = self._sample(candidate)
        spans = [mention.target for mention in sample if mention.target]
        words = [word for span in spans for word in range(*span)]
        return _shape(target, candidate.span) | {
            "proper": _properness(target, spans),
            "count": _count(count),
            "share": candidate.weight,
            "probability": sum(mention.probability for mention in sample) / len(sample),
            "similarity": float(linked.best_similarity[words].sum()) / len(words),
            "exclusive": min(count / max(len(target.find(candidate.key)), 1), 1),
            "sounds_like_term": sound_likeness(
                sound(target, candidate.span), sound(self._source, sample[0].source)
            ),
            "foreign": target.is_foreign(*candidate.span),
            "loose_end": sum(linked.loose_end(m.source, m.target) for m in sample if m.target) / len(sample),
            "strayed": sum(linked.strayed(m.source, m.target) for m in sample if m.target) / len(sample),
            "cuts_word": sum(target.cuts_word(*span) for span in spans) / len(spans),
        }

    def _sample(self, candidate: Candidate) -> list[Mention]:
        """Only a mention that the encoder read has links and vectors."""
        read = (mention for mention in candidate.mentions if self._linked.was_read[mention.segment])
        return list(islice(read, _SAMPLE)) or candidate.mentions[:_SAMPLE]

    @_once
    def _directions(self, candidate: Candidate) -> tuple[Floats, Floats]:
        sample = self._sample(candidate)
        return (
            self._linked.source_sketches.direction([mention.source for mention in sample]),
            self._linked.target_sketches.direction([mention.target for mention in sample if mention.target]),
        )

    def for_choice(self, chain: Chain, candidate: Candidate, rivals: list[Candidate]) -> Features:
        own = self.candidate(chain, candidate)
        name = max(self.term(chain)["proper"], *(self.candidate(chain, rival)["proper"] for rival in rivals))
        ours = sound(self._target, candidate.span)
        features = {
            key: own[key]
            for key in (
                "probability",
                "similarity",
                "exclusive",
                "frequency",
                "proper",
                "strayed",
                "loose_end",
            )
        } | {
            "count": math.log(len(candidate.mentions)),
            "first": candidate.span <= min(rival.span for rival in rivals),
            "sounds_like_term": own["sounds_like_term"],
            # Of several spellings, the one between the others is the likeliest to be meant.
            "central": sum(sound_likeness(ours, sound(self._target, r.span)) for r in rivals) / len(rivals),
        }
        best = max(self.candidate(chain, rival)["sounds_like_term"] for rival in rivals)
        transliterates = {"transliterates": name * own["sounds_like_term"] * (best > 0.65)}
        return (
            features | transliterates | _named("name", {key: name * value for key, value in features.items()})
        )

    def for_drift(
        self, chain: Chain, mention: Mention, own: Candidate, choice: Candidate, distinct: int
    ) -> Features:
        assert mention.target
        source, target, linked = self._source, self._target, self._linked
        (start, end), (source_start, source_end) = mention.target, mention.source
        source_direction, target_direction = self._directions(choice)
        ours, theirs = (set(key.split() if target.language.spaced else key) for key in (own.key, choice.key))
        spaced, model, votes = target.language.spaced, choice.span, len(choice.mentions)
        elsewhere = [
            float(linked.best_strength[word]) * (not source_start <= linked.best_source[word] < source_end)
            for word in range(start, end)
            if target.content[word] or not spaced
        ] or [0.0]
        return (
            _named("term", self.term(chain))
            | _named("choice", self.candidate(chain, choice))
            | _named("variant", self.candidate(chain, own))
            | self._claimed(chain, mention)
            | tally(votes, round(votes / choice.weight), distinct, len(chain.mentions))
            | {
                "is_name": self.is_name(chain, choice),
                "probability": mention.probability,
                "log_probability": math.log(mention.probability),
                "surplus": mention.surplus,
                "proper": target.properness(start, end),
                "source_link": float(linked.source_strength[source_start:source_end].min()),
                "linked_elsewhere": max(elsewhere),
                "least_linked_elsewhere": min(elsewhere),
                "loose_end": linked.loose_end(mention.source, mention.target),
                "strayed": linked.strayed(mention.source, mention.target),
                "sounds_like_other_words": self._sounds_like_other_words(mention),
                "name_beside": target.name_beside(start, end),
                "name_beside_term": source.name_beside(source_start, source_end),
                "cuts_word": target.cuts_word(start, end),
                "term_cuts_word": source.cuts_word(source_start, source_end),
                "spelling_likeness": spelling_likeness(own.key, choice.key),
                "sound_likeness": sound_likeness(sound(target, mention.target), sound(target, model)),
                "shared_words": len(ours & theirs) / len(ours | theirs),
                "same_end": own.key.split()[-1][-3 if spaced else -1 :]
                == choice.key.split()[-1][-3 if spaced else -1 :],
                "same_start": own.key[: 3 if spaced else 1] == choice.key[: 3 if spaced else 1],
                "size_gap": min(abs(math.log(len(own.key) / len(choice.key))), 1.5),
                "same_sense": float(linked.source_sketches.direction([mention.source]) @ source_direction),
                "same_meaning": float(linked.target_sketches.direction([mention.target]) @ target_direction),
                "source_has_capitals": source.has_capitals,
                "target_has_capitals": target.has_capitals,
            }
        )

    def _sounds_like_other_words(self, mention: Mention) -> float:
        """Whether the words may be another name of the segment, which the links took for this one."""
        source, (start, end) = self._source, mention.source
        first, last = source.firsts[mention.segment], source.firsts[mention.segment + 1]
        words = [*range(max(first, start - _NEARBY), start), *range(end, min(last, end + _NEARBY))]
        rest = "".join(source.lexemes[w].sound if source.proper[w] or source.glued[w] else " " for w in words)
        return likeness_within(sound(self._target, mention.target or (0, 0)), " ".join(rest.split()))

    def _claimed(self, chain: Chain, mention: Mention) -> Features:
        """How firmly the mention's target words belong to other terms: longer ones, or ones beside it."""
        start, end = mention.source
        longer = apart = 0.0
        for word in range(*mention.target or (0, 0)):
            for other, (other_start, other_end), share in self._claims.get(word, ()):
                if other_end <= start or end <= other_start:
                    apart = max(apart, share * (other is not chain))
                elif other_start < start or end < other_end:
                    longer = max(longer, share)
        # A name that is a piece of this one, or that this one is a piece of, is not another owner.
        text = chain.term.text
        owned = max(
            (
                n
                for other, n in self._owners.get(mention.key, ())
                if other.term.text not in text and text not in other.term.text
            ),
            default=0,
        )
        return {
            "claimed_by_longer": longer,
            "claimed_by_neighbour": apart,
            "renders_other_term": _count(owned),
        }
