"""Pairs the segments of a source with those of its translation."""

from collections.abc import Sequence

from termsteady.align.beads import Bead
from termsteady.align.cues import Timeline, pair_cues
from termsteady.align.encoder import Encoder
from termsteady.align.prose import pair_prose
from termsteady.align.related import are_translations
from termsteady.align.units import Side
from termsteady.document import Segment
from termsteady.errors import TermsteadyError
from termsteady.languages import Language

__all__ = ["Bead", "pair"]


def pair(
    source: Sequence[Segment],
    target: Sequence[Segment],
    source_language: Language,
    target_language: Language,
    encoder: Encoder,
    parts: tuple[Sequence[range], Sequence[range]] | None = None,
) -> list[Bead]:
    """Beads in order, which hold each segment that is not blank exactly once.

    `parts` gives the segments of each file of a folder, on each side: cue times restart in every file.
    Cues that a file lists out of time order are paired by time, and their beads follow the source's order.
    Raises `TermsteadyError` if the texts are not translations of each other.
    """
    x = Side([segment.text.strip() for segment in source], source_language)
    y = Side([segment.text.strip() for segment in target], target_language)
    timed = all(segment.time or not segment.text.strip() for segment in (*source, *target))
    if timed:
        source_parts, target_parts = parts or ([range(len(source))], [range(len(target))])
        source_files = [Timeline.of(source, x.filled(part)) for part in source_parts]
        target_files = [Timeline.of(target, y.filled(part)) for part in target_parts]
        beads = pair_cues(x, y, source_files, target_files, encoder)
    else:
        beads = pair_prose(x, y, encoder)
    if not are_translations(x, y, beads, encoder, timed):
        raise TermsteadyError(
            "These texts do not seem to be translations of each other: too little of one is found in the "
            "other. Check that both files hold the same work and the same part of it."
        )
    return beads
