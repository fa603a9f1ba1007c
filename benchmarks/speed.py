"""Times `termsteady repair` beside awesome-align, which only aligns the same lines, as whole processes.

    python benchmarks/speed.py DATA --awesome-align PATH --bert FOLDER

FOLDER holds multilingual BERT as pytorch_model.bin, config.json and vocab.txt. The peer is given text that
is already split into words. Past 2,000 lines it is timed on a sample, scaled by the number of words.
"""

import argparse
import lzma
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from termsteady.cache import cache_folder
from termsteady.languages import language

EXAMPLES = Path(__file__).parents[1] / "examples"
TERMSTEADY = Path(sys.executable).with_name("termsteady")
PEER_SAMPLE = 1_000  # lines
# A child's peak memory starts from its parent's, so a small process stands between.
_WATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(*command: object) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", _WATCH, *map(str, command)], capture_output=True, text=True
    )
    status, seconds, kilobytes = map(float, done.stdout.split())
    if status > ("check" in command) or status < 0:
        raise SystemExit(f"{command} ended with status {status}:\n{done.stderr[-2000:]}")
    return seconds, kilobytes / 1024


def median(rounds: int, *command: object) -> tuple[float, float]:
    seconds, memory = zip(*(measure(*command) for _ in range(rounds)), strict=True)
    return statistics.median(seconds), max(memory)


def lines(path: Path) -> list[str]:
    data = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    return data.decode().removesuffix("\n").split("\n")


def inputs(data: Path) -> dict[str, list[list[str]]]:
    """Each input as its source lines, its English lines and, if it has several documents, their ids."""
    pdc, novels = (
        [lines(data / "eval" / folder / name) for name in ("source.txt", "systems/planted.txt", "docs.txt")]
        for folder in ("pdc.zh-en", "novels.zh-en")
    )
    manual = [lines(data / "train/python-docs.zh-en" / name) for name in ("source.txt.xz", "ref.A.txt.xz")]
    talks = [lines(data / "train/ted.zh-en" / name) for name in ("source.txt.xz", "ref.A.txt.xz")]
    return {
        "novels": novels,
        "pdc": pdc,
        "python-docs-tenth": [side[: len(side) // 10] for side in manual],
        "python-docs": manual,
        "ted": talks,
    }


def peer_seconds(sides: list[list[str]], scratch: Path, arguments: argparse.Namespace) -> float:
    words = (language(code).words(side) for code, side in zip(("zh", "en"), sides, strict=False))
    pairs = [[*map(" ".join, pair)] for pair in zip(*words, strict=True)]
    rows = [" ||| ".join(pair) for pair in pairs if all(pair) and "|||" not in "".join(pair)]
    sample = rows[:: len(rows) // PEER_SAMPLE] if len(rows) > 2_000 else rows

    def run(chosen: list[str]) -> float:
        (scratch / "pairs").write_text("\n".join(chosen) + "\n", "utf-8")
        files = ("--data_file", scratch / "pairs", "--output_file", scratch / "links")
        return measure(arguments.awesome_align, *files, "--model_name_or_path", arguments.bert)[0]

    if sample is rows:
        return run(rows)
    start_up = run(rows[:1])
    scale = len(" ".join(rows).split()) / len(" ".join(sample).split())
    return start_up + (run(sample) - start_up) * scale


def reruns(sides: list[list[str]], scratch: Path) -> list[float]:
    """Seconds with an empty cache for all but the last 60 lines, then for all, then with a glossary too."""
    (cache := scratch / "cache").mkdir()
    (cache / "encoders").symlink_to(cache_folder() / "encoders")
    (scratch / "glossary.csv").write_text("term,rendering\n中国,China\n字典,dictionary\n", "utf-8")
    repair = ("env", f"TERMSTEADY_CACHE={cache}", TERMSTEADY, "repair", "-o", scratch / "out.txt")
    runs = (
        ([side[:-60] for side in sides], ()),
        (sides, ()),
        (sides, ("--glossary", scratch / "glossary.csv")),
    )
    seconds = [measure(*repair, *saved(part, scratch), *flags)[0] for part, flags in runs]
    shutil.rmtree(cache)
    return seconds


def saved(sides: list[list[str]], scratch: Path) -> list[object]:
    """Writes an input's files, and returns the arguments that name them."""
    paths = [scratch / f"{part}.txt" for part in ("zh", "en", "docs")][: len(sides)]
    for path, side in zip(paths, sides, strict=True):
        path.write_text("\n".join(side) + "\n", "utf-8")
    return [*paths[:2], *(f"--docs={path}" for path in paths[2:])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--awesome-align", help="without it, only termsteady is timed")
    parser.add_argument("--bert")
    parser.add_argument("--only", nargs="+", metavar="INPUT")
    parser.add_argument("--reruns", action="store_true", help="time runs that use the cache")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        repair = (TERMSTEADY, "repair", "--no-cache", "-o", scratch / "out.txt")
        example = (*repair, EXAMPLES / "lantern.zh.txt", EXAMPLES / "lantern.en.txt")
        measure(*example)  # downloads and converts the model if need be
        if arguments.reruns:
            print("| Input | First run | A new chapter | A glossary |\n|---|--:|--:|--:|")
        else:
            print(
                "| Input | Lines | termsteady | Memory | awesome-align | Ratio |\n|---|--:|--:|--:|--:|--:|"
            )
            for name, command in (("`--help`", (TERMSTEADY, "--help")), ("The example", example)):
                print("| {} | | {:.2f} s | {:.0f} MB | | |".format(name, *median(5, *command)), flush=True)
        for name, sides in inputs(arguments.data).items():
            if arguments.only and name not in arguments.only:
                continue
            if arguments.reruns:
                first, *later = reruns(sides, scratch)
                print(
                    f"| `{name}` | {first:.1f} s |",
                    *(f"{n:.1f} s, {n / first:.2f} |" for n in later),
                    flush=True,
                )
                continue
            seconds, memory = median(3 if sides[2:] else 1, *repair, *saved(sides, scratch))
            row = f"| `{name}` | {len(sides[0]):,} | {seconds:.1f} s | {memory:.0f} MB |"
            peer = peer_seconds(sides, scratch, arguments) if arguments.awesome_align else 0
            print(row, f"{peer:.0f} s | {peer / seconds:.1f} |" if peer else "| |", flush=True)


if __name__ == "__main__":
    main()
