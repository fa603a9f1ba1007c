"""Beam search that returns one sentence for each sentence of the source."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from termsteady.neural.models.layout import Side
from termsteady.neural.models.network import Network
from termsteady.neural.settings import SearchSettings
from termsteady.neural.tokens import CLOSE, END, OPEN, SPECIALS, Tokens, sentences_in
from termsteady.packing import pack

_BLOCK = 64


class Hypothesis(NamedTuple):
    sentences: list[list[int]]
    score: float
    """Log-probability, divided by a power of the length."""
    cut: bool
    """Whether a sentence reached its length limit."""


def word_limits(source: Tokens, settings: SearchSettings) -> list[int]:
    """The most tokens for each sentence. A lattice is as long as its longest path."""
    spans = source.positions[source.ids == CLOSE] - source.positions[source.ids == OPEN]
    limits: list[int] = np.floor(settings.length_ratio * spans + settings.length_margin).astype(int).tolist()
    return limits if settings.keep_sentences else [sum(limits)]


class _Rules:
    """Where each hypothesis is in its instance, and so which tokens it may take next.

    Without `keep_sentences` the model decides how many sentences to write, within one limit for them all.
    """

    def __init__(self, limits: list[list[int]], keep_sentences: bool, device: torch.device) -> None:
        self.keep_sentences = keep_sentences
        most = max(map(len, limits))
        # Each tensor has a row for each hypothesis. A limit of 0 marks the place after the last sentence.
        self.limits = torch.tensor([row + [0] * (most + 1 - len(row)) for row in limits], device=device)
        self.words = torch.zeros(len(limits), dtype=torch.long, device=device)
        self.last = torch.full_like(self.words, OPEN)
        self.cut = torch.zeros_like(self.words, dtype=torch.bool)

    def constrain(self, scores: Tensor) -> None:
        """Changes log-probabilities, [hypotheses, vocabulary], in place. A forced token costs nothing."""
        closed, full = self.last == CLOSE, self.words >= self.limits[:, 0]
        special = torch.full_like(scores[:, :SPECIALS], -torch.inf)
        special[:, CLOSE] = torch.where(full, 0, scores[:, CLOSE])
        special[:, CLOSE].masked_fill_(closed | (self.last == OPEN), -torch.inf)
        if self.keep_sentences:
            special[:, OPEN].masked_fill_(closed, 0)
        else:
            special[:, OPEN] = torch.where(closed & ~full, scores[:, OPEN], -torch.inf)
            special[:, END] = torch.where(closed, torch.where(full, 0, scores[:, END]), -torch.inf)
        scores.index_fill_(0, (closed | full).nonzero()[:, 0], -torch.inf)
        scores[:, :SPECIALS] = special

    def ends(self, parents: Tensor, ids: Tensor) -> Tensor:
        """Which continuations finish their instance. An END that is certain is not worth a step."""
        return (ids == CLOSE) & (self.limits[parents, 1] == 0) if self.keep_sentences else ids == END

    def was_cut(self) -> Tensor:
        return self.cut | (self.words >= self.limits[:, 0])

    def advance(self, parents: Tensor, ids: Tensor) -> None:
        self.cut, self.last = self.was_cut()[parents], ids
        self.limits, self.words = self.limits[parents], self.words[parents] + (ids >= SPECIALS)
        if self.keep_sentences:
            opened = ids == OPEN
            self.limits = torch.where(opened[:, None], self.limits.roll(-1, 1), self.limits)
            self.limits[:, -1] = 0
            self.words.masked_fill_(opened, 0)


@torch.inference_mode()
def search(network: Network, sources: Sequence[Tokens], settings: SearchSettings) -> list[Hypothesis]:
    """The best hypothesis for each instance, in order."""
    return in_batches(sources, settings, lambda batch: _search_batch(network, batch, settings))


def in_batches(
    sources: Sequence[Tokens], settings: SearchSettings, run: Callable[[list[Tokens]], list[Hypothesis]]
) -> list[Hypothesis]:
    """Runs a search on sources of like length at a time, and restores their order."""
    found: dict[int, Hypothesis] = {}
    by_length = sorted(range(len(sources)), key=lambda index: len(sources[index].ids))
    for batch in pack(by_length, lambda index: len(sources[index].ids), settings.batch_tokens):
        found.update(zip(batch, run([sources[index] for index in batch]), strict=True))
    return [found[index] for index in range(len(sources))]


def _search_batch(network: Network, sources: list[Tokens], settings: SearchSettings) -> list[Hypothesis]:
    device, beam = network.device, settings.beam
    state = network.start(Side.of(sources, device))
    rules = _Rules([word_limits(source, settings) for source in sources], settings.keep_sentences, device)
    finished: list[list[Hypothesis]] = [[] for _ in sources]
    active = list(range(len(sources)))
    parents, kept = torch.arange(len(sources), device=device), None
    history = rules.last[:, None]  # [hypotheses, length]
    totals = torch.zeros(len(sources), 1, device=device)  # [instances, hypotheses of each]
    while active:
        states, state = network.extend(state, history[:, -1:], parents, kept)
        scores = network.log_probabilities(states, state)[:, 0]
        rules.constrain(scores)
        # Twice the beam, so that a full one is left even if every hypothesis could also end here.
        totals, parents, ids = _best_continuations(scores, totals, 2 * beam)
        ends = rules.ends(parents, ids)
        penalty = (history.shape[1] + settings.keep_sentences) ** settings.length_exponent
        for row, rank in (ends & totals.isfinite())[:, :beam].nonzero().tolist():
            parent = int(parents[row, rank])
            sentences, score = sentences_in(history[parent].tolist()), float(totals[row, rank]) / penalty
            finished[active[row]].append(Hypothesis(sentences, score, bool(rules.was_cut()[parent])))

        totals, ranks = totals.masked_fill(ends, -torch.inf).topk(min(beam, totals.shape[1]))
        leading = (totals[:, 0] / penalty).tolist()
        going = [row for row, index in enumerate(active) if _can_improve(finished[index], leading[row], beam)]
        parents, ids, kept = parents.gather(1, ranks), ids.gather(1, ranks), None
        if len(going) < len(active):
            active, kept = (
                [active[row] for row in going],
                torch.tensor(going, dtype=torch.long, device=device),
            )
            totals, parents, ids = totals[kept], parents[kept], ids[kept]
        parents, ids = parents.flatten(), ids.flatten()
        rules.advance(parents, ids)
        history = torch.cat([history[parents], ids[:, None]], 1)
    return [max(hypotheses, key=lambda hypothesis: hypothesis.score) for hypotheses in finished]


def _can_improve(finished: list[Hypothesis], leading: float, beam: int) -> bool:
    """A full list of finished hypotheses is not enough to stop: poor ones often end before the best."""
    return leading > -torch.inf and (len(finished) < beam or all(leading > one.score for one in finished))


def _best_continuations(scores: Tensor, totals: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """The total, the hypothesis and the token of the best `count` for each instance, best first."""
    instances, beam = totals.shape
    size = scores.shape[1]
    flat = scores.add_(totals.view(-1, 1)).view(instances, -1)
    if size % _BLOCK or flat.shape[1] <= _BLOCK * count:
        best, places = flat.topk(min(count, flat.shape[1]))
    else:  # a maximum is far cheaper than `topk`, and the best entries lie in the blocks with the best maxima
        blocks = flat.view(instances, -1, _BLOCK).amax(2).topk(count).indices
        places = (blocks[..., None] * _BLOCK + torch.arange(_BLOCK, device=flat.device)).flatten(1)
        best, ranks = flat.gather(1, places).topk(count)
        places = places.gather(1, ranks)
    return best, places // size + beam * torch.arange(instances, device=flat.device)[:, None], places % size
