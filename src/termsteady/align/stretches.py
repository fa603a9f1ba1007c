"""Searches the stretches that need the encoder, unless an earlier run has."""

import json
from collections.abc import Sequence

from termsteady.align.beads import Bead, Stretch
from termsteady.align.encoder import Encoder
from termsteady.align.pieces import BACKGROUND_UNITS, Pieces
from termsteady.align.search import Costs, Encoded, search
from termsteady.align.units import Units


def search_all(
    x: Units, y: Units, stretches: Sequence[Stretch], costs: Costs, encoder: Encoder
) -> list[list[Bead]]:
    """Beads of units for each stretch."""
    cache = encoder.cache
    keys = [cache.key("beads", costs, _content(x, rows), _content(y, columns)) for rows, columns in stretches]
    known = cache.get(keys)
    if missing := {key: stretch for key, stretch in zip(keys, stretches, strict=True) if key not in known}:
        all_rows, all_columns = zip(*missing.values(), strict=True)
        (ours, row_parts), (theirs, column_parts) = (
            _encoded(x, all_rows, encoder),
            _encoded(y, all_columns, encoder),
        )
        for key, rows, columns in zip(missing, row_parts, column_parts, strict=True):
            beads = search(ours, theirs, Stretch(rows, columns), costs)
            known[key] = json.dumps(_shifted(beads, -rows.start, -columns.start)).encode()
        cache.put({key: known[key] for key in missing})
    return [
        _shifted(json.loads(known[key]), rows.start, columns.start)
        for key, (rows, columns) in zip(keys, stretches, strict=True)
    ]


def _with_background(side: Units, units: range) -> range:
    return range(max(units.start - BACKGROUND_UNITS, 0), min(units.stop + BACKGROUND_UNITS, len(side.texts)))


def _content(side: Units, units: range) -> object:
    """All that the search reads of one side."""
    seen, lines = _with_background(side, units), side.lines[units.start : units.stop]
    return (
        side.language.code,
        side.texts[seen.start : seen.stop],
        units.start - seen.start,
        (lines - lines[0]).tolist(),
    )


def _encoded(side: Units, parts: Sequence[range], encoder: Encoder) -> tuple[Encoded, list[range]]:
    """Only the units that these parts need, and the parts' places among them."""
    needed = sorted({unit for units in parts for unit in _with_background(side, units)})
    place = {unit: number for number, unit in enumerate(needed)}
    pieces = Pieces.of([side.texts[unit] for unit in needed], side.language, encoder)
    return Encoded(pieces, side.lines[needed]), [
        range(place[units[0]], place[units[-1]] + 1) for units in parts
    ]


def _shifted(beads: Sequence[Bead], rows: int, columns: int) -> list[Bead]:
    return [Bead(tuple(i + rows for i in ours), tuple(j + columns for j in theirs)) for ours, theirs in beads]
