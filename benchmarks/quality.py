"""Repairs every translation in a folder of test sets, and scores the repairs with an independent judge.

    python benchmarks/quality.py repair DATA/eval OUT
    python benchmarks/quality.py agree DATA/eval OUT
    JUDGE_PYTHON benchmarks/quality.py score DATA/eval OUT --judge judge.py

A set is a folder NAME.SOURCE-TARGET of line-aligned files: source.txt, ref.*.txt, docs.txt, systems/*.txt.
Scoring imports none of termsteady. Each figure is given for the whole set and for the documents that the
chooser was not fitted on: the second, fourth and so on, and all that involve Japanese.
"""

import argparse
import dataclasses
import runpy
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

REPORT_SYSTEMS = (
    "NLLB",
    "CommandA_MT",
)  # one sentence-level engine and one LLM, both run without the glossary


def systems(folder: Path) -> list[Path]:
    paths = sorted(folder.glob("systems/*.txt"))
    return [path for path in paths if not folder.name.startswith("reports.") or path.stem in REPORT_SYSTEMS]


def repair(folders: list[Path], out: Path) -> None:
    import termsteady

    for folder in folders:
        (out / folder.name).mkdir(parents=True, exist_ok=True)
        options = termsteady.Options(docs=folder / "docs.txt")
        for path in systems(folder):
            termsteady.repair(folder / "source.txt", path, options, output=out / folder.name / path.name)


def agree(folders: list[Path], out: Path) -> None:
    """How many of the exhaustive mode's edits the default makes, and how many a second repair adds."""
    import termsteady

    print(
        "| Set | Exhaustive edits | Of these, by default | Other edits | Second repair |\n" + "|---" * 5 + "|"
    )
    for folder in folders:
        counts = []
        for path in systems(folder):
            runs = ((path, True), (path, False), (out / folder.name / path.name, False))
            everything, default, again = (
                set(
                    termsteady.check(
                        folder / "source.txt",
                        file,
                        termsteady.Options(docs=folder / "docs.txt", exhaustive=exhaustive),
                    ).edits
                )
                for file, exhaustive in runs
            )
            counts.append([*map(len, (everything, everything & default, default - everything, again))])
        print(
            f"| `{folder.name}` |", *(f"{sum(column)} |" for column in zip(*counts, strict=True)), flush=True
        )


def figures(
    judge: dict, folder: Path, out: Path, held_out: bool, aligned: bool
) -> Iterator[dict[str, float]]:
    corpus = judge["Corpus"].read(folder)
    spans = corpus.spans()[1::2] if held_out and "ja" not in folder.suffix else corpus.spans()

    def part(lines: list[str]) -> list[str]:
        return [lines[row] for rows in spans for row in rows]

    references = [part(reference) for reference in corpus.references]
    corpus = dataclasses.replace(
        corpus, source=part(corpus.source), documents=part(corpus.documents), references=references
    )
    for path in systems(folder):
        before, after = (part(judge["lines"](file)) for file in (path, out / folder.name / path.name))
        if path.stem == "planted":
            yield judge["planted"](corpus, before, after)
        elif before == after or not aligned:  # the judge's slow alignment is spared
            verdicts = Counter(verdict for *_, verdict in judge["edits"](corpus, before, after))
            gain = judge["d_bleu"](corpus, after) - judge["d_bleu"](corpus, before)
            yield {
                "ref_ltcr_gain": 0,
                "d_bleu_gain": gain,
                "wins": verdicts["win"],
                "losses": verdicts["loss"],
            }
        else:
            yield judge["compare"](corpus, before, after)


def score(folders: list[Path], out: Path, judge_path: Path, aligned: bool) -> None:
    judge = runpy.run_path(str(judge_path))
    totals = [Counter(), Counter()]
    print("| Set | Whole set | Wins : losses | Held-out documents | Wins : losses |\n|---|--:|--:|--:|--:|")
    for folder in folders:
        cells = []
        for held_out, total in enumerate(totals):
            rows = list(figures(judge, folder, out, bool(held_out), aligned))
            if "planted" in rows[0]:
                cells += ["{restored_percent:.1f}% / {disturbed_percent:.2f}%".format(**rows[0]), ""]
                continue
            ref_ltcr, d_bleu = (mean(row[name] for row in rows) for name in ("ref_ltcr_gain", "d_bleu_gain"))
            counts = {name: sum(row[name] for row in rows) for name in ("wins", "losses")}
            total.update(counts)
            cells += [
                f"{ref_ltcr:+.2f} / " * aligned + f"{d_bleu:+.2f}",
                "{wins} : {losses}".format(**counts),
            ]
        print(f"| `{folder.name}` | {' | '.join(cells)} |", flush=True)
    print("| All |" + "".join(f" | {total['wins']} : {total['losses']} |" for total in totals))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=("repair", "agree", "score"))
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--judge", type=Path)
    parser.add_argument("--sets", nargs="+", default=["*"], metavar="PATTERN")
    parser.add_argument("--no-ref-ltcr", action="store_true", help="takes a minute, not hours")
    arguments = parser.parse_args()
    folders = [folder for pattern in arguments.sets for folder in sorted(arguments.data.glob(pattern))]
    if arguments.step == "repair":
        repair(folders, arguments.out)
    elif arguments.step == "agree":
        agree(folders, arguments.out)
    else:
        score(folders, arguments.out, arguments.judge, not arguments.no_ref_ltcr)


if __name__ == "__main__":
    main()
