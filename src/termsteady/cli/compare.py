"""`termsteady compare`."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from termsteady.cli.options import Commands, add_docs, add_json, add_reading
from termsteady.cli.score import corpus_of
from termsteady.errors import TermsteadyError
from termsteady.metrics.options import DEFAULT_GROUPS


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "compare",
        help="have people judge two translations blind",
        usage="%(prog)s SOURCE A B -o PAGE [options]\n       %(prog)s --tally ANSWERS... [--key FILE]",
        description="Write a page on which people judge two translations blind, or count their answers.",
    )
    parser.set_defaults(run=run)
    add = parser.add_argument
    add("files", type=Path, nargs="*", metavar="FILE", help="the source, A and B; or the judges' answers")
    add("-o", "--output", type=Path, metavar="PAGE", help="the HTML page; its key is written beside it")
    add("--groups", type=int, default=DEFAULT_GROUPS, metavar="N", help="to sample (default: %(default)s)")
    add("--seed", type=int, metavar="N", help="repeats a sample and its order (default: random)")
    add("--keep-identical", action="store_true", help="also sample groups in which A and B are the same")
    add_docs(parser)
    add_reading(parser)
    add("--tally", action="store_true", help="count how often B was judged better than A")
    add("--key", type=Path, metavar="FILE", help="the page's key, for --tally (default: looked for)")
    add_json(parser)


def run(options: argparse.Namespace) -> int:
    from termsteady.metrics.tally import tally
    from termsteady.report.compare import compare, key_path, tally_text

    if options.tally and not options.output:
        result = tally(options.files, options.key)
        print(
            json.dumps(asdict(result), ensure_ascii=False, indent=2) if options.json else tally_text(result)
        )
        return 0
    if options.tally or len(options.files) != 3 or not options.output:
        raise TermsteadyError("Give either compare SOURCE A B -o PAGE, or compare --tally ANSWERS...")

    page, key_file = options.output, key_path(options.output)
    corpus = corpus_of(options, options.files[1:], [], options.files[0])
    key = compare(
        corpus, page, groups=options.groups, seed=options.seed, keep_identical=options.keep_identical
    )
    if options.json:
        print(json.dumps({"page": str(page), "key": str(key_file), "groups": len(key.lines)}))
    else:
        print(
            f"Wrote {page} (groups: {len(key.lines)}). Send it to the judges, and keep {key_file} from them.",
            file=sys.stderr,
        )
    return 0
