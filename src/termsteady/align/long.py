"""Cuts a very long pair, such as a chapter on one line, where its sentences correspond.

Within one long pair every mention of a name competes for every rendering, and the links blur.
"""

from itertools import accumulate

from termsteady.align.encoder import Encoder
from termsteady.align.prose import pair_prose
from termsteady.align.units import SENTENCE_END, Side
from termsteady.languages import Language

_LONG = 1_000  # characters of either side. Few paragraphs are longer, and cutting costs encoding


def cut_points(
    source: str, target: str, languages: tuple[Language, Language], encoder: Encoder
) -> list[tuple[int, int]]:
    """Rising offsets on each side, from the start of both to their ends."""
    points = []
    if max(len(source), len(target)) > _LONG:
        ours, theirs = SENTENCE_END.split(source), SENTENCE_END.split(target)
        x, y = (
            Side([*map(str.strip, side)], rules)
            for side, rules in zip((ours, theirs), languages, strict=True)
        )
        x_starts, y_starts = ([0, *accumulate(map(len, side))] for side in (ours, theirs))
        # An unpaired sentence stays with the pair before it, where its omission is noticed.
        beads = [bead for bead in pair_prose(x, y, encoder) if not bead.is_gap]
        points = [(x_starts[bead.source[0]], y_starts[bead.target[0]]) for bead in beads[1:]]
    return [(0, 0), *points, (len(source), len(target))]
