"""What can be told about two lines without the encoder: their lengths, and the words that go together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from termsteady.align.encoder import Floats
from termsteady.arrays import Indices
from termsteady.languages import Language

_TOKENS = 256  # the commonest of each side
_TOKEN_LETTERS = 5  # a word's beginning stands for its inflected forms
_HASHES = 65_521
_NUMBER_HASHES = 24  # each number is rare, but a few classes of them are common enough to learn from
_LEARNING_LINES = 2000
_SIGNIFICANCE = 12.0  # nats: more than the best of all token pairs gets by chance
_TOKEN_WEIGHT = 0.5  # tokens are not independent of each other, nor of length
_ODD_LENGTHS = 0.02  # the share of true pairs whose lengths say nothing


@dataclass(frozen=True, slots=True)
class Surface:
    lengths: Floats  # [lines]
    tokens: NDArray[np.bool_]  # [lines, tokens], whether the line has it

    @classmethod
    def of(cls, texts: Sequence[str], language: Language) -> "Surface":
        lengths = np.array([len(text) for text in texts])
        starts, hashes = _tokenized("\n".join(texts), language)
        commonest = np.argsort(-np.bincount(hashes, minlength=_HASHES), kind="stable")[:_TOKENS]
        columns = np.full(_HASHES, _TOKENS)
        columns[commonest] = np.arange(_TOKENS)
        tokens = np.zeros((len(texts), _TOKENS + 1), np.bool_)
        tokens[np.arange(len(texts), dtype=np.int32).repeat(lengths + 1)[starts], columns[hashes]] = True
        return cls(lengths.astype(np.float32), tokens[:, :_TOKENS])

    def __getitem__(self, lines: slice) -> "Surface":
        return Surface(self.lengths[lines], self.tokens[lines])

    def merged(self) -> "Surface":
        """Each line together with the next."""
        return Surface(self.lengths[:-1] + self.lengths[1:], self.tokens[:-1] | self.tokens[1:])


def _tokenized(text: str, language: Language) -> tuple[Indices, Indices]:
    """The offset and hash of each word and mark, or each character where there are no spaces.

    Done on arrays because `Language.split` alone would take longer than all the rest of pairing.
    """
    points = np.frombuffer((text + " " * _TOKEN_LETTERS).encode("utf-32-le", "replace"), "<u4")
    in_word = np.strings.isalnum(points.view("<U1")) & (language.spaced | (points < 0x250))
    continues = in_word & np.roll(in_word, 1)
    starts = np.flatnonzero(~continues & (points > ord(" ")))
    hashes = points[starts].astype(np.intp)
    is_number = (ord("0") <= hashes) & (hashes <= ord("9"))
    going = np.ones(len(starts), np.bool_)
    for letter in range(1, _TOKEN_LETTERS):
        going &= continues[starts + letter]
        hashes = np.where(going, hashes * 131 + points[starts + letter], hashes)
    return starts, np.where(is_number, hashes % _NUMBER_HASHES, hashes % _HASHES)


class Resemblance:
    """Learns from lines that are presumed to be pairs how a translation resembles its source.

    If they are no pairs, there is nothing to learn, and all odds come out even.
    """

    def __init__(self, x: Surface, y: Surface) -> None:
        self._ratio = float(np.median(y.lengths / x.lengths))
        true, chance = self._misfit(x.lengths, y.lengths), self._misfit(x.lengths[:-1], y.lengths[1:])
        self._spread = float(np.median(true)) / np.log(2) + 0.02  # of a Laplace distribution
        self._chance_spread = max(float(np.median(chance)) / np.log(2), self._spread)
        sample = slice(None, None, len(x.lengths) // _LEARNING_LINES + 1)
        ours, theirs, self._token_odds = _companions(x.tokens[sample], y.tokens[sample])
        self.x, self.y = Surface(x.lengths, x.tokens[:, ours]), Surface(y.lengths, y.tokens[:, theirs])
        """The lines with only the tokens that have a companion, column for column."""

    def odds(self, x: Surface, y: Surface) -> Floats:
        """[lines]: the log odds that each line of `y` translates the one of `x`, not some line nearby."""
        decay = 1 / self._spread - 1 / self._chance_spread
        fit = self._chance_spread / self._spread * np.exp(-decay * self._misfit(x.lengths, y.lengths))
        neither, theirs, ours, both = self._token_odds
        tokens = (
            neither.sum()
            + x.tokens @ (ours - neither)
            + y.tokens @ (theirs - neither)
            + (x.tokens & y.tokens) @ (both - ours - theirs + neither)
        )
        odds: Floats = np.log(_ODD_LENGTHS + (1 - _ODD_LENGTHS) * fit) + _TOKEN_WEIGHT * tokens
        return odds

    def _misfit(self, x: Floats, y: Floats) -> Floats:
        # On this scale the error is about as large for a short line as for a paragraph.
        misfit: Floats = np.abs(np.cbrt(y) - np.cbrt(self._ratio * x))
        return misfit


def _companions(x: NDArray[np.bool_], y: NDArray[np.bool_]) -> tuple[Indices, Indices, Floats]:
    """Tokens that stand in the same lines, and [4, tokens] log odds for neither, y's only, x's only, both."""
    lines, ours, theirs = len(x), x.astype(np.float32), y.astype(np.float32)
    x_counts, y_counts, both = ours.sum(axis=0), theirs.sum(axis=0), ours.T @ theirs
    x_spread, y_spread = (np.sqrt(counts * (lines - counts) + 1) for counts in (x_counts, y_counts))
    correlation = (lines * both - np.outer(x_counts, y_counts)) / np.outer(x_spread, y_spread)
    best = correlation.argmax(axis=1)
    rows = np.flatnonzero(correlation.argmax(axis=0)[best] == np.arange(len(best)))
    columns = best[rows]
    a, b, ab = x_counts[rows], y_counts[columns], both[rows, columns]
    found = np.array([lines - a - b + ab, b - ab, a - ab, ab])
    chance = np.array([(lines - a) * (lines - b), (lines - a) * b, a * (lines - b), a * b]) / lines
    odds = np.log((found + 1) / (chance + 1))
    sure = (found * np.log((found + 1e-6) / (chance + 1e-6))).sum(axis=0) > _SIGNIFICANCE
    return rows[sure], columns[sure], odds[:, sure]
