"""Strict F1 of pairing on gold beads.

    python benchmarks/sentence_alignment.py DATA/sentence-alignment

Each subfolder, named SET.SOURCE-TARGET, holds NAME.src, NAME.tgt and NAME.gold, with beads as [0, 1]:[0].
As in Vecalign's scorer, precision counts every bead and recall the gold beads that are not gaps.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from termsteady.align.encoder import Encoder
from termsteady.align.pairing import Bead, pair
from termsteady.document import Segment
from termsteady.languages import language


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def counts(path: Path, encoder: Encoder) -> tuple[int, int, int, int]:
    """For one gold file: right beads, all beads, right pairs, gold pairs."""
    source, target = ([Segment(line) for line in lines(path.with_suffix(side))] for side in (".src", ".tgt"))
    source_language, target_language = map(language, path.parent.suffix[1:].split("-"))
    found = set(pair(source, target, source_language, target_language, encoder))
    gold = {Bead(*(tuple(json.loads(side)) for side in line.split(":")[:2])) for line in lines(path)}
    pairs = {bead for bead in gold if not bead.is_gap}
    return len(found & gold), len(found), len(found & pairs), len(pairs)


def scores(files: list[tuple[int, int, int, int]]) -> tuple[float, float, float]:
    right, found, right_pairs, pairs = np.sum(files, axis=0)
    precision, recall = right / found, right_pairs / pairs
    return precision, recall, 2 * precision * recall / (precision + recall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folders = sorted(parser.parse_args().data.iterdir())
    encoder = Encoder()
    print("| Set | Precision | Recall | F1 |\n|---|--:|--:|--:|")
    for folder in folders:
        files = [counts(path, encoder) for path in sorted(folder.glob("*.gold"))]
        rows = {folder.name: files}
        if folder.name.startswith("mac-dev"):
            rows |= {"odd files (tuned on)": files[::2], "even files (held out)": files[1::2]}
        for name, part in rows.items():
            print(f"| {name} | " + " | ".join(f"{score:.3f}" for score in scores(part)) + " |")


if __name__ == "__main__":
    main()
