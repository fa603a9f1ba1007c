"""Times every command, as a whole process, and its Python call, on a small and a large input.

    python benchmarks/commands.py DATA [--only WORD...]

The text is news from DATA/train/wmt-news-docs.*. A Python call is timed with its models already loaded.
Nothing is taken from the cache of earlier runs.
"""

import argparse
import itertools
import random
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import samples
from speed import TERMSTEADY, lines, measure

import termsteady
from termsteady import Options, TranslateOptions
from termsteady.languages import language
from termsteady.metrics.options import METRICS
from termsteady.neural import cluster, translator
from termsteady.neural.data import toys
from termsteady.neural.jobs import Job

GLOSSARY_ENTRIES = 10_000
TOY_RECIPE = Path(__file__).parents[1] / "recipes/toy/transformer.toml"
ENGINE = "google-t5/t5-small"
RECIPE = """
source_language = "zh"
target_language = "en"
files.folder = "."
vocabulary.size = 8000
model = {{ width = 256, heads = 4, feed_forward = 1024, encoder_layers = 3, decoder_layers = 3 }}
stages.all = {{ train = ["train"], valid = ["valid"], max_updates = {updates}, warmup = 10 }}
"""


class Case(NamedTuple):
    name: str
    size: str
    command: list[object]
    call: Callable[[], object]


def corpus(data: Path, pair: str, count: int) -> list[list[str]]:
    """The source lines, the English lines and the document ids."""
    folder = data / "train" / f"wmt-news-docs.{pair}"
    return [lines(folder / f"{name}.txt.xz")[:count] for name in ("source", "ref.A", "docs")]


def repairing(data: Path, work: Path, large: bool) -> Iterator[Case]:
    source, target, _ = corpus(data, "zh-en", 2000 if large else 100)
    size = f"{len(source):,} lines"

    def repair(name: str, paths: list[Path], **files: Path) -> Case:
        output = work / f"out{paths[-1].suffix}"
        flags = [f"--{flag.replace('_', '-')}={path}" for flag, path in files.items()]
        call = partial(termsteady.repair, *paths, options=Options(cache=False, **files), output=output)
        return Case(name, size, ["repair", *paths, "-o", output, "--no-cache", *flags], call)

    for kind in samples.FORMATS:
        yield repair(f"repair, {kind}", samples.write(work, kind, source, target))
    plain = samples.write(work, "txt", source, target)
    yield Case(
        "check",
        size,
        ["check", *plain, "--no-cache"],
        partial(termsteady.check, *plain, Options(cache=False)),
    )
    yield repair("repair with the review page", plain, report=work / "page.html")

    # The document's own terms, and then others that it never mentions.
    own = termsteady.check(*plain, Options(cache=False, report=work / "page.html"))
    entries = {finding.term: finding.choice for finding in (*own.findings, *own.steady)}
    characters, rng = [*filter(str.isalpha, "".join(source))], random.Random(0)
    while len(entries) < GLOSSARY_ENTRIES:
        term = "".join(rng.choices(characters, k=3))
        entries.setdefault(term, language("zh").sound(term).title())
    samples.text(glossary := work / "glossary.tsv", ["\t".join(entry) for entry in entries.items()])
    yield repair(f"repair with {GLOSSARY_ENTRIES:,} glossary entries", plain, glossary=glossary)

    yield Case("align words", size, ["align", "words", *plain], partial(termsteady.align_words, *plain))
    groups = itertools.groupby(
        zip(itertools.accumulate(rng.random() > 0.1 for _ in target), target, strict=True),
        lambda pair: pair[0],
    )
    samples.text(merged := work / "merged.txt", [" ".join(line for _, line in group) for _, group in groups])
    for name, path in (("line for line", plain[1]), ("a tenth of the lines merged", merged)):
        call = partial(termsteady.align_sentences, plain[0], path, Options(cache=False))
        yield Case(
            f"align sentences, {name}", size, ["align", "sentences", plain[0], path, "--no-cache"], call
        )


def scoring(data: Path, work: Path, large: bool) -> Iterator[Case]:
    source, reference, ids = corpus(data, "zh-en", 600 if large else 60)
    rng = random.Random(0)
    draft = [" ".join(word for word in line.split() if rng.random() > 0.2) for line in reference]
    paths = [work / name for name in ("draft", "reference", "source", "docs")]
    for path, side in zip(paths, (draft, reference, source, ids), strict=True):
        samples.text(path, side)
    size = f"{len(source):,} lines"

    def score(metric: str) -> object:
        return termsteady.score(
            termsteady.read_corpus(paths[:1], paths[1:2], paths[2], docs=paths[3]), [metric]
        )

    files = [paths[0], "--ref", paths[1], "--source", paths[2], "--docs", paths[3]]
    for metric in [name for name in METRICS if name != "comet"]:  # COMET runs in its own package
        yield Case(f"score, {metric}", size, ["score", *files, "--metrics", metric], partial(score, metric))
    yield Case(
        "compare",
        size,
        ["compare", paths[2], *paths[:2], "-o", work / "out.html"],
        lambda: termsteady.compare(termsteady.read_corpus(paths[:2], (), paths[2]), work / "out.html"),
    )


def translating(data: Path, work: Path, large: bool) -> Iterator[Case]:
    samples.text(path := work / "english.txt", english := corpus(data, "de-en", 50 if large else 5)[1])
    options, settings = Options(target_language="de", cache=False), TranslateOptions()
    yield Case(
        "translate, T5",
        f"{len(english)} lines",
        ["translate", path, "--to", "de", "--engine", ENGINE, "-o", work / "out.txt", "--no-cache"],
        partial(termsteady.translate_file, path, ENGINE, options, settings, output=work / "out.txt"),
    )


def training(data: Path, work: Path, large: bool) -> Iterator[Case]:
    source, target, _ = corpus(data, "zh-en", 5000 if large else 500)
    for code, side in (("zh", source), ("en", target)):
        samples.text(work / f"train.{code}", side)
        samples.text(work / f"valid.{code}", side[:20])
    updates = 10 if large else 1
    (recipe := work / "recipe.toml").write_text(RECIPE.format(updates=updates), "utf-8")

    def job(step: str, output: str, shared: Path | None = None) -> object:
        with cluster.join() as processes:
            return getattr(Job(recipe, work / output, processes, shared=shared), step)()

    yield Case(
        "prepare",
        f"{len(source):,} lines",
        ["prepare", recipe, "-o", work / "out"],
        partial(job, "prepare", "out"),
    )
    job("prepare", "data")
    command = ["train", recipe, "-o", work / "out", "--shared", work / "data"]
    yield Case("train", f"{updates} updates", command, partial(job, "train", "out", work / "data"))
    # A model of a few updates only loops, so search is timed on a toy task that can be learnt.
    if not (toy := work.parent / "toy").exists():
        measure(TERMSTEADY, "train", TOY_RECIPE, "-o", toy)
    words = [line.source for line in itertools.islice(toys.lines("reverse.train"), 2000 if large else 20)]
    samples.text(path := work / "search.txt", words)
    yield Case(
        "search, with a toy model",
        f"{len(words):,} lines",
        ["translate", path, "--engine", toy, "-o", work / "out.txt", "--no-cache", "--no-repair"],
        lambda: translator.load(toy).translate([words]),
    )


def timed(case: Case, work: Path) -> str:
    def clear() -> None:
        for path in work.glob("out*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    clear()
    seconds, memory = measure(TERMSTEADY, *case.command)
    clear()
    start = time.perf_counter()
    case.call()
    return f"{case.size} | {seconds:.1f} s | {time.perf_counter() - start:.2f} s | {memory:.0f} MB"


def main() -> None:
    groups = {group.__name__: group for group in (repairing, scoring, translating, training)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    arguments = parser.parse_args()
    print("| Job | Small input | Command | Python | Memory | Large input | Command | Python | Memory |")
    print("|---" + "|--:" * 8 + "|")
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            works = [Path(folder, size) for size in ("small", "large")]
            for work in works:
                work.mkdir()
            cases = [groups[name](arguments.data, work, work.name == "large") for work in works]
            for small, large in zip(*cases, strict=True):
                if name != "training":
                    small.call()  # downloads and loads the models
                print(f"| {small.name} | {timed(small, works[0])} | {timed(large, works[1])} |", flush=True)


if __name__ == "__main__":
    main()
