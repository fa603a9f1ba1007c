"""Settles each mention's rendering, mending single links by what the whole document shows."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from termsteady.consistency.chains import Chain, Guess, Mention
from termsteady.consistency.likeness import sound, sound_likeness, spelling_likeness
from termsteady.consistency.linked import Linked
from termsteady.consistency.variation import is_shortened
from termsteady.languages.text import Span, Text

_NOVELTY = 0.15  # the support that a rendering seen nowhere else starts with
_MOST_SUPPORT = 4.0
_PART_SUPPORT = 0.6
_LIKENESS_WEIGHT = 7.0
_NEAR = 0.7  # sound likeness at which words are worth a look even with no link
_OWN_SOURCE = 0.6  # link strength
_MEANT = 0.5  # cosine with a source word at which a word is there for its meaning, not its sound
_UNLINKED = 0.002  # the probability given to such words


class Choice(NamedTuple):
    """The rendering that a term should have."""

    key: str
    sound: str
    words: int
    content_words: int
    places: list[Span]
    """Everywhere that the translation has it, in order."""

    @classmethod
    def of(cls, text: Text, span: Span, key: str, places: list[Span]) -> "Choice":
        return cls(key, sound(text, span), span[1] - span[0], sum(text.content[slice(*span)]), places)


def settle(chain: Chain) -> None:
    """Gives each mention its likeliest guess, where a guess that other mentions share is likelier."""
    support: dict[str, float] = defaultdict(float)
    for mention in chain.mentions:
        for guess in mention.guesses:
            support[guess.key] += guess.probability
    taken: set[Span] = set()
    for mention in chain.mentions:
        best = _NOVELTY * (1 - sum(guess.probability for guess in mention.guesses))  # no rendering at all
        for guess in mention.guesses:
            # Different renderings often share a part, and must not all shrink to it.
            is_part = guess.key != mention.guesses[0].key and guess.key in mention.guesses[0].key
            others = min(support[guess.key] - guess.probability, _PART_SUPPORT if is_part else _MOST_SUPPORT)
            if (score := guess.probability * (_NOVELTY + others)) > best and guess.span not in taken:
                best = score
                mention.take(guess)
        if mention.target:
            taken.add(mention.target)


def mend(chain: Chain, choice: Choice, is_name: bool, linked: Linked) -> None:
    """Looks again at each segment, now that the term's usual rendering is known.

    Where that rendering stands in the segment, it is the mention's, whatever the links say. What is left over
    goes to the words that are most like it: links often miss a misspelt name or take only half of it.
    """
    target = linked.target
    seen = Counter(mention.key for mention in chain.mentions if mention.key)

    def merit(guess: Guess, owner: Mention) -> float:
        start, end = guess.span
        if is_name and target.language.spaced and is_shortened(guess.key, choice.key, spaced=True):
            return math.log(guess.probability)  # the part that survived earns nothing by being like the whole
        elsewhere = min(seen[guess.key] - (guess.key == owner.key), 4)
        score = math.log(guess.probability) + math.log1p(2 * elsewhere)
        score -= 2 * linked.loose_end(owner.source, guess.span) + 3 * target.cuts_foreign_run(start, end)
        if is_name:
            alike = sound_likeness(sound(target, guess.span), choice.sound)
            score += _LIKENESS_WEIGHT * max(alike - 0.4, 0)
            score -= 4 * (alike < _NEAR and linked.dangles(owner.source, guess.span))
            score += _LIKENESS_WEIGHT / 2 * max(spelling_likeness(guess.key, choice.key) - 0.3, 0)
            score -= target.language.spaced * abs(sum(target.content[start:end]) - choice.content_words)
        return score

    def is_respelling(guess: Guess, owner: Mention) -> bool:
        if any(linked.linked_elsewhere(owner.source, word) > _OWN_SOURCE for word in range(*guess.span)):
            return False
        if target.language.spaced and spelling_likeness(guess.key, choice.key) >= _NEAR:
            return target.properness(*guess.span) >= 0.5
        return guess.key in seen and sound_likeness(sound(target, guess.span), choice.sound) >= _NEAR

    def is_partial(guess: Guess) -> bool:
        return sum(target.content[slice(*guess.span)]) < choice.content_words

    mended = []
    for segment, group in groupby(chain.mentions, lambda mention: mention.segment):
        mentions = [mention for mention in group if not mention.silent]
        if not mentions:
            continue
        searched = is_name and linked.was_read[segment]
        if not searched and all(mention.key == choice.key for mention in mentions):
            continue
        present = target.within(choice.places, segment)
        taken = _Taken(present)
        open_mentions = _claim(mentions, present, choice.key)
        options = [(guess, mention) for mention in mentions for guess in mention.guesses]
        if searched:
            partial = [option for option in options if open_mentions and is_partial(option[0])]
            options += [(grown, owner) for guess, owner in partial for grown in _grown(linked, guess, owner)]
            near = _lookalikes(target, segment, choice, bool(open_mentions))
            free = [
                span
                for span in near
                if target.language.spaced or linked.best_similarity[slice(*span)].max() < _MEANT
            ]
            options += [
                (Guess(span, target.key(*span), _UNLINKED), (open_mentions or mentions)[0]) for span in free
            ]
        options = [option for option in options if taken.is_free(option[0].span)]
        if not open_mentions:
            options = [option for option in options if is_name and is_respelling(*option)]
        ranked = sorted(options, key=lambda option: -merit(*option))
        for mention in open_mentions:
            mention.take(None)
        waiting = dict.fromkeys(open_mentions)
        for guess, owner in ranked:
            if waiting and taken.add(guess.span):
                mention = owner if owner in waiting else next(iter(waiting))
                del waiting[mention]
                mention.take(guess)
            elif is_name and is_respelling(guess, owner) and taken.add(guess.span):
                # A translation may repeat a name where the source has a pronoun, or nothing.
                mended.append(Mention(segment, owner.source, *guess, surplus=True))
    chain.mentions = sorted(chain.mentions + mended, key=lambda mention: mention.source)


def _grown(linked: Linked, guess: Guess, owner: Mention) -> Iterator[Guess]:
    """The guess with a capitalised word beside it that has no other source: a wrong name has no links."""
    target, (start, end) = linked.target, guess.span
    for word, span in ((start - 1, (start - 1, end)), (end, (start, end + 1))):
        inside = target.firsts[owner.segment] <= word < target.firsts[owner.segment + 1]
        capitals = (
            inside
            and target.proper[word] > 0.5
            and target.lexemes[word].capital
            and target.properness(start, end) > 0.5
        )
        if capitals and linked.linked_elsewhere(owner.source, word) < _OWN_SOURCE / 2:
            yield Guess(span, target.key(*span), guess.probability * 0.7)


class _Taken:
    """The words of a segment that are spoken for."""

    def __init__(self, spans: list[Span]) -> None:
        self._words = {word for span in spans for word in range(*span)}

    def is_free(self, span: Span) -> bool:
        return self._words.isdisjoint(range(*span))

    def add(self, span: Span) -> bool:
        if free := self.is_free(span):
            self._words.update(range(*span))
        return free


def _claim(mentions: list[Mention], spans: list[Span], key: str) -> list[Mention]:
    """Shares out the places that have the chosen rendering, and returns the mentions that got none."""
    free = {word: span for span in spans for word in range(*span)}
    unclaimed = dict.fromkeys(spans)
    rest = []
    for mention in mentions:
        span = next((free[word] for word in range(*mention.target or (0, 0)) if word in free), None)
        if span and span in unclaimed:
            del unclaimed[span]
            mention.take(Guess(span, key, mention.probability))
        else:
            rest.append(mention)
    rest.sort(key=lambda mention: mention.probability)  # the least sure are the likeliest to be mislinked
    for mention, span in zip(rest, unclaimed, strict=False):
        mention.take(Guess(span, key, _UNLINKED))
    return sorted(rest[len(unclaimed) :], key=lambda mention: mention.source)


def _lookalikes(target: Text, segment: int, choice: Choice, missing: bool) -> Iterator[Span]:
    """Spans of a segment that sound like the chosen name."""
    if not target.language.spaced and not missing:
        return  # without capitals to narrow the search, look only where a mention lacks its rendering
    first, last = target.firsts[segment], target.firsts[segment + 1]
    if last - first > 2_000:
        return  # a chapter on one line: every name would be searched through all of it
    for start in range(first, last):
        if not (target.proper[start] or target.lexemes[start].capital or not target.language.spaced):
            continue
        for end in range(start + 1, min(start + choice.words + 2, last) + 1):
            lexeme = target.lexemes[end - 1]
            if not (lexeme.letters or lexeme.joiner):
                break
            if target.language.spaced and not (lexeme.capital or target.touches_previous(end - 1)):
                break
            edges = all(target.lexemes[word].letters and target.keys[word] for word in (start, end - 1))
            if edges and sound_likeness(sound(target, (start, end)), choice.sound) >= _NEAR:
                yield start, end
