"""A draft and its forks as tokens, alike for training and for use."""

from typing import NamedTuple

import numpy as np

from termsteady.consistency.lattice import Cut, flatten
from termsteady.neural.settings import LatticeSettings
from termsteady.neural.tokens import CLOSE, OPEN, Tokens
from termsteady.neural.vocabulary import Vocabularies


class Slot(NamedTuple):
    """A fork in tokens."""

    trigger: list[int]
    paths: list[list[int]]
    weights: list[float]


class Draft(NamedTuple):
    """One segment. `between` has the tokens before each slot and then the rest, from `<s>` to `</s>`."""

    between: list[list[int]]
    slots: list[Slot]

    @classmethod
    def of(cls, cut: Cut, vocabularies: Vocabularies) -> "Draft":
        source, target = vocabularies
        # The sentence is spelt whole, with a made-up word for each fork, since Moses looks at neighbours.
        stand_in = "xqzx"
        while stand_in[:-1] in "".join(cut.between).lower():
            stand_in = f"xq{stand_in[1:]}"
        *befores, rest = target.spelling.apply(stand_in.join(cut.between)).split(stand_in)
        between, slots = [], []
        for before, fork in zip(befores, cut.forks, strict=True):
            attached = not before.endswith(" ")  # as after a quotation mark, or anywhere in Chinese
            between.append(target.encode_spelt(before.removesuffix(" ")))
            paths = [target.encode_spelt(target.spelling.apply(path.text)[attached:]) for path in fork.paths]
            slots.append(Slot(source.encode(fork.trigger), paths, [path.weight for path in fork.paths]))
        between.append([*target.encode_spelt(rest), CLOSE])
        between[0].insert(0, OPEN)
        return cls(between, slots)

    def lattice(self, settings: LatticeSettings) -> Tokens:
        stretches = [[(self.between[0], 1.0)]]
        for slot, after in zip(self.slots, self.between[1:], strict=True):
            trigger = [(slot.trigger, 1.0)] if settings.trigger else []
            stretches += [[*trigger, *zip(slot.paths, slot.weights, strict=True)], [(after, 1.0)]]
        ids, positions, weights = zip(*flatten(stretches), strict=True)
        return Tokens(np.array(ids, np.int32), np.array(positions, np.int32), np.array(weights, np.float32))
