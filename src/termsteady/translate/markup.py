"""Finds where a segment's markup goes in its translation, so that a link or an emphasis keeps its words."""

from itertools import pairwise

import numpy as np

from termsteady.align.encoder import Encoder
from termsteady.document import OPAQUE
from termsteady.formats import Original, Replacement
from termsteady.languages import Language
from termsteady.translate.cuts import best_cuts, link_parts

# In well-linked words.
_EMPTY = 20.0
_CERTAIN = 100.0
_TOUCHING = 0.3  # for a cut where the source has a space and the translation has none
_BAD_ROW = 5.0  # for a line break inside a word or before a comma
_BY_POSITION = 0.1  # decides for words that are linked to nothing


def with_cuts(
    original: Original, replacement: Replacement, languages: tuple[Language, Language], encoder: Encoder
) -> Replacement:
    slots, text = original.slots, replacement.text
    if len(slots) < 2 or text == original.text:
        return replacement
    linked = link_parts([slot.text for slot in slots], text, languages, encoder)
    words = linked.target
    bounds = np.array([*original.starts, len(original.text)])[:, None] / len(original.text)  # [slots + 1, 1]
    places = np.array([word.start + len(word.text) / 2 for word in words]) / len(text)
    scores = linked.scores - _BY_POSITION * np.maximum(bounds[:-1] - places, places - bounds[1:]).clip(0)

    scores[[slot.pinned for slot in slots]] = -_CERTAIN
    homes = [index for index, slot in enumerate(slots) for _ in range(slot.text.count(OPAQUE))]
    columns = (column for column, word in enumerate(words) if word.text.startswith(OPAQUE))
    for column, number in zip(columns, replacement.order, strict=True):
        scores[homes[number], column] = _CERTAIN if slots[homes[number]].pinned else 1

    touching = np.array([0, *(a.start + len(a.text) == b.start for a, b in pairwise(words)), 0])
    if not languages[1].spaced:
        touching &= [0, *(not word.text.isalnum() for word in words[1:]), 0]
    costs = [
        touching * (_BAD_ROW if b.after_break else _TOUCHING * (a.text[-1:] == " " or b.text[:1] == " "))
        for a, b in pairwise([*slots, slots[-1]])
    ]
    # Word splits its runs inside words too, and such a scrap needs no word of its own.
    empty = [_EMPTY * (index in linked.part_of and not slot.pinned) for index, slot in enumerate(slots)]
    drop_cap = (
        len(slots[0].text) == 1 and (slots[0].text + slots[1].text[:1]).isalpha() and languages[0].spaced
    )
    if drop_cap:
        scores[0], empty[0] = -_CERTAIN, 0
    cuts = linked.offsets(best_cuts(scores, costs, empty), len(text))[1:-1]
    return replacement._replace(cuts=tuple(max(cut, int(drop_cap)) for cut in cuts))
