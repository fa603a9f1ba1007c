"""Line-level BLEU after realignment, and speed beside `transformers`.

    python benchmarks/translation.py bleu DATA/eval/news.en-de
    python benchmarks/translation.py speed DATA/eval/news.en-de

The folder, named NAME.SOURCE-TARGET, holds source.txt, ref.A.txt and docs.txt.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import sacrebleu

from termsteady import Options, TranslateOptions, translate_file, translate_lines
from termsteady.files import read_lines
from termsteady.translate.engines import open_engine
from termsteady.translate.engines.families import framing

METHODS = {
    "By sentence": {"unit": "sentence"},
    "By paragraph, realigned by word links": {"unit": "paragraph", "realign": "links"},
    "By paragraph, realigned by Jaccard similarity": {"unit": "paragraph", "realign": "jaccard"},
    "768 characters, word links": {"unit": "paragraph", "realign": "links", "paragraph_characters": 768},
    "768 characters, Jaccard": {"unit": "paragraph", "realign": "jaccard", "paragraph_characters": 768},
}


def bleu(arguments: argparse.Namespace, tags: tuple[str, str]) -> None:
    data, reference = arguments.data, read_lines(arguments.data / "ref.A.txt")
    options = Options(source_language=tags[0], target_language=tags[1], docs=data / "docs.txt")
    print("| Method | Lines out | Empty | Failed | Translated again | BLEU |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        # One output, and so one resume file: both realignments get the very same paragraph translations.
        output = Path(arguments.keep or scratch, f"{data.name}.txt")
        for name, method in METHODS.items():
            settings = TranslateOptions(repair=False, beam=arguments.beam, **method)
            done = translate_file(data / "source.txt", arguments.engine, options, settings, output=output)
            lines = read_lines(output)
            counts = (
                f"{len(lines)} of {len(reference)} | {lines.count('')} | {len(done.failures)} | {done.redone}"
            )
            print(
                f"| {name} | {counts} | {sacrebleu.corpus_bleu(lines, [reference]).score:.1f} |", flush=True
            )


def speed(arguments: argparse.Namespace, tags: tuple[str, str]) -> None:
    """Both sides get the same lines and beam and every core. Loading is not timed."""
    import torch
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    source, reference = (read_lines(arguments.data / name) for name in ("source.txt", "ref.A.txt"))
    step = max(len(source) // arguments.lines, 1)
    source, reference = source[::step][: arguments.lines], reference[::step][: arguments.lines]
    tokenizer = AutoTokenizer.from_pretrained(arguments.engine)
    model = AutoModelForSeq2SeqLM.from_pretrained(arguments.engine).eval()
    frame = framing(arguments.engine, model.config.to_dict(), tokenizer.get_vocab(), tags)
    if frame.source:
        raise SystemExit("The speed is compared for models that need no language token, such as T5.")

    def theirs(lines: list[str]) -> list[str]:
        """In batches of lines of like length, which is the quickest way to use `generate`."""
        order, done = sorted(lines, key=len), {}
        for start in range(0, len(order), arguments.batch):
            batch = order[start : start + arguments.batch]
            inputs = tokenizer([frame.prompt + line for line in batch], padding=True, return_tensors="pt")
            with torch.inference_mode():
                ids = model.generate(
                    **inputs, num_beams=arguments.beam, max_new_tokens=300, early_stopping=True
                )
            done.update(zip(batch, tokenizer.batch_decode(ids, skip_special_tokens=True), strict=True))
        return [done[line] for line in lines]

    options = Options(source_language=tags[0], target_language=tags[1])
    engine = open_engine(arguments.engine, tags, TranslateOptions(beam=arguments.beam))

    def ours(**method: str) -> Callable[[list[str]], list[str]]:
        settings = TranslateOptions(repair=False, **method)
        return lambda lines: translate_lines(lines, engine, options, settings).lines

    runs = {
        "transformers, by line": theirs,
        "termsteady, by sentence": ours(unit="sentence"),
        "termsteady, by paragraph, with realignment": ours(unit="paragraph"),
    }
    times, scores = {name: [] for name in runs}, {}
    for run in runs.values():
        run(sorted(source, key=len)[:2])  # warms up
    for _ in range(arguments.rounds):
        for name, run in runs.items():
            start = time.perf_counter()
            lines = run(source)
            times[name].append(time.perf_counter() - start)
            scores[name] = sacrebleu.corpus_bleu(lines, [reference]).score
    print(
        f"{len(source)} lines (one in {step}), beam {arguments.beam}, {torch.get_num_threads()} thread(s)\n"
    )
    print("| Run | Seconds | Speed | BLEU |\n|---|--:|--:|--:|")
    medians = {name: statistics.median(own) for name, own in times.items()}
    for name, seconds in medians.items():
        print(f"| {name} | {seconds:.1f} | {medians[next(iter(runs))] / seconds:.2f}× | {scores[name]:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["bleu", "speed"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--engine", default="google-t5/t5-small")
    parser.add_argument("--beam", type=int, default=TranslateOptions.beam)
    parser.add_argument("--keep", type=Path, help="bleu: a folder that keeps the engine's answers")
    parser.add_argument("--lines", type=int, default=128, help="speed: the size of the sample")
    parser.add_argument("--batch", type=int, default=16, help="speed: lines in a call of generate")
    parser.add_argument("--rounds", type=int, default=1, help="speed: the median of how many")
    arguments = parser.parse_args()
    source, target = arguments.data.name.rpartition(".")[2].split("-")
    {"bleu": bleu, "speed": speed}[arguments.measure](arguments, (source, target))


if __name__ == "__main__":
    main()
