"""A copy mechanism: each token is either written from the vocabulary or copied from the source.

One softmax covers the source's tokens and a sentinel that stands for the vocabulary.
Scores are given less the sentinel's, so a token's probability is

    (its probability in the vocabulary + the sum of exp(score) where it stands) / (1 + the sum of all those)
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from termsteady.neural.models.layout import Memory, Past, Rows, Side
from termsteady.neural.models.sublayer import linear
from termsteady.neural.settings import ModelSettings
from termsteady.neural.tokens import OPEN, PAD

_NEVER = -1e4  # with minus infinity, a label that is nowhere in the source would have no gradient but NaN
_LEAST = 1e-30  # search must be able to take any token that its rules force
_BONUS_SCALE = 4.0  # so that the bonus starts out large enough to matter, and is learnt as fast as the scores


class Pointer(nn.Module):
    """In a G-Transformer, a sentence copies only from its own source sentence.

    With `pointer_follows`, a source token gets a learnt bonus if the one before it has just been written.
    Parallel paths share their positions, so nothing else in a lattice tells which pieces make up one word.
    """

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.grouped = settings.architecture == "g-transformer"
        width = settings.width
        self.query, self.key, self.sentinel = linear(width, width), linear(width, width), linear(width, 1)
        self.bonus = linear(width, 1, 0.1 / width) if settings.pointer_follows else None

    def forward(self, states: Tensor, target: Side, memory: Memory, labels: Tensor) -> tuple[Tensor, Tensor]:
        """For each target token, the logarithms of the formula's sum for its label, and of its divisor."""
        rows, seen = (side.sentences if self.grouped else side.instances for side in (target, memory.side))
        source, written = self.start(memory, seen), rows.pad(target.ids[:, None])
        scores = rows.unpad(self._scores(rows.pad(states), written, *source))  # [tokens, longest source row]
        ids = rows.unpad(source[1].expand(-1, rows.longest, -1))
        right, any_token = (
            scores.masked_fill(hidden, _NEVER).logsumexp(1) for hidden in (ids != labels[:, None], ids == PAD)
        )
        return right, functional.softplus(any_token)

    def start(self, memory: Memory, rows: Rows) -> Past:
        """The source's keys, [rows, longest, width]; its ids and any bonuses, each [rows, 1, longest]."""
        columns = [memory.side.ids[:, None]]
        if self.bonus:
            bonuses = _BONUS_SCALE * (1 + self.bonus(memory.states))
            columns.append(bonuses * (columns[0] != OPEN))  # what precedes a sentence depends on the rows
        return rows.pad(self.key(memory.states)), *(rows.pad(column).mT for column in columns)

    def mixed(self, logits: Tensor, states: Tensor, source: Past, written: Tensor, visible: Tensor) -> Tensor:
        """Log-probabilities in the shape of `logits`, [hypotheses, n, vocabulary].

        `written` is [hypotheses, n], and `visible` is [instances, 1 or its hypotheses * n, source].
        """
        ids = source[1]
        queries = states.reshape(len(ids), -1, states.shape[-1])
        scores = self._scores(queries, written.reshape(len(ids), -1, 1), *source)
        shares = functional.pad(scores.masked_fill(~visible, -torch.inf), (1, 0)).softmax(2)
        chances = logits.softmax(-1, torch.float32).view(*scores.shape[:2], -1).mul_(shares[..., :1])
        chances.scatter_add_(2, ids.expand_as(scores), shares[..., 1:])
        return chances.clamp_(min=_LEAST).log_().view(logits.shape)

    def _scores(
        self, states: Tensor, written: Tensor, keys: Tensor, ids: Tensor, bonuses: Tensor | None = None
    ) -> Tensor:
        """[rows, queries, keys]. `written`, [rows, queries, 1], has the token that each state has read."""
        products = self.query(states) @ keys.mT
        scores: Tensor = products.float() * keys.shape[2] ** -0.5 - self.sentinel(states).float()
        return scores if bonuses is None else scores + bonuses * (ids.roll(1, 2) == written)
