"""Times `termsteady score` beside sacreBLEU's command and awesome-align, as whole processes.

    python benchmarks/scoring.py DATA/eval/news.zh-en --sacrebleu PATH --awesome-align PATH

The folder, named NAME.SOURCE-TARGET, holds source.txt, docs.txt, ref.A.txt and systems/*.txt.
For awesome-align, --bert names a folder with pytorch_model.bin, config.json and vocab.txt.
Each command runs once on two lines to fetch and convert its model; the rounds then alternate.
"""

import argparse
import compileall
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import termsteady
from termsteady.files import read_lines
from termsteady.languages import language
from termsteady.metrics.options import PAPER_ENCODER

Command = list[str | Path]


def contests(
    options: argparse.Namespace, lines: int | None, work: Path
) -> Iterator[tuple[str, Command, Command]]:
    """Each row's name, our command and the peer's, over copies of the first `lines` lines."""
    folder = options.folder.resolve()
    system = folder / "systems" / f"{options.system}.txt" if options.system else min(folder.glob("systems/*"))
    files = {"source": folder / "source.txt", "docs": folder / "docs.txt", "ref": folder / "ref.A.txt"}
    texts = {name: read_lines(path)[:lines] for name, path in (files | {"output": system}).items()}
    for name, text in texts.items():
        (work / name).write_text("\n".join(text) + "\n", "utf-8")
    source, target = folder.name.rpartition(".")[2].split("-")
    ours: Command = [sys.executable, "-m", "termsteady", "score", work / "output", "--ref", work / "ref"]
    ours += ["--from", source, "--to", target, "--json"]

    asian = ["--ter-normalized", "--ter-asian-support"] if target in ("zh", "ja") else []
    for metrics in (["bleu"], ["chrf"], ["ter"], ["bleu", "chrf", "ter"]):
        peer = [*options.sacrebleu, work / "ref", "-i", work / "output", "-l", f"{source}-{target}", *asian]
        yield " + ".join(metrics), [*ours, "--metrics", ",".join(metrics)], [*peer, "-m", *metrics]

    def tokenized(name: str, code: str) -> list[str]:
        return [" ".join(word.text for word in language(code).split(line)) for line in texts[name]]

    ours += ["--source", work / "source", "--docs", work / "docs"]
    for metric, sides in {"ltcr": ["output"], "ref_ltcr": ["output", "ref"]}.items():
        pairs = [zip(tokenized("source", source), tokenized(side, target), strict=True) for side in sides]
        (work / metric).write_text("".join(f"{x} ||| {y}\n" for p in pairs for x, y in p if x and y), "utf-8")
        peer = [*options.awesome_align, "--model_name_or_path", options.bert, "--data_file", work / metric]
        yield (
            metric,
            [*ours, "--metrics", metric],
            [*peer, "--output_file", work / "links", "--num_workers", "0"],
        )


def seconds(command: Command) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{shlex.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sacrebleu", type=shlex.split, default=["sacrebleu"], metavar="COMMAND")
    parser.add_argument("--awesome-align", type=shlex.split, default=["awesome-align"], metavar="COMMAND")
    parser.add_argument(
        "--bert", default=PAPER_ENCODER, help="multilingual BERT, as awesome-align can load it"
    )
    parser.add_argument("--system", help="default: the first")
    parser.add_argument("--lines", type=int, help="use only the first lines")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    compileall.compile_dir(termsteady.__path__[0], quiet=1)  # as pip did for the peers
    with tempfile.TemporaryDirectory() as work:
        for _, *commands in contests(options, 2, Path(work)):
            for command in commands:
                seconds(command)
        print("| Metric | termsteady (median s) | Peer (median s) | Times as fast |\n|---|--:|--:|--:|")
        for name, *commands in contests(options, options.lines, Path(work)):
            rounds = [[seconds(command) for command in commands] for _ in range(options.rounds)]
            ours, peer = map(statistics.median, zip(*rounds, strict=True))
            print(f"| {name} | {ours:.2f} | {peer:.2f} | {peer / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()
