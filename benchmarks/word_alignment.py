"""Alignment error rate on gold word links.

    python benchmarks/word_alignment.py DATA/word-alignment

Each subfolder, named SOURCE-TARGET, holds tokenized source.txt and target.txt, and gold.txt with
sure links as i-j and possible ones as ipj.
"""

import argparse
from pathlib import Path

import numpy as np

from termsteady.align.encoder import Encoder
from termsteady.align.words import link_words
from termsteady.languages import language


def tokens(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text(encoding="utf-8").splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    encoder = Encoder()
    print("| Set | All lines | Even lines (held out) |\n|---|--:|--:|")
    for folder in sorted(parser.parse_args().data.iterdir()):
        source, target, gold = (tokens(folder / f"{name}.txt") for name in ("source", "target", "gold"))
        found: list[set[str]] = [set() for _ in gold]
        for links in link_words(encoder, source, target, *map(language, folder.name.split("-"))):
            found[links.segment] |= {f"{i}-{j}" for i, j in links.pairs()}
        counts = []  # [lines, (hits, size)]
        for ours, theirs in zip(found, gold, strict=True):
            sure, possible = (
                {link for link in theirs if "-" in link},
                {link.replace("p", "-") for link in theirs},
            )
            counts.append((len(ours & sure) + len(ours & possible), len(ours) + len(sure)))
        rates = [100 - 100 * np.divide(*np.sum(part, axis=0)) for part in (counts, counts[1::2])]
        print(f"| {folder.name} | {rates[0]:.1f} | {rates[1]:.1f} |")


if __name__ == "__main__":
    main()
