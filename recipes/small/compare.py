"""Trains the small systems, scores them, and writes tables and learning curves.

    python recipes/small/compare.py DATA -o RUNS

DATA has the folders train/ and eval/; docs/reproduction.md describes them. The same command resumes.
"""

import argparse
import sys
from pathlib import Path

from termsteady.errors import TermsteadyError
from termsteady.extras import from_extra
from termsteady.files import write_atomically


def run(arguments: argparse.Namespace) -> None:
    with from_extra("reproduce", "The comparison"):
        import corpora
        import curves
        from experiments import PARTS
        from systems import Systems

        from termsteady.neural.recipe import parse_override

    names = arguments.parts.split(",") if arguments.parts else list(PARTS)
    if unknown := [name for name in names if name not in PARTS]:
        raise TermsteadyError(f"There is no part {unknown[0]!r}. Choose from {', '.join(PARTS)}.")
    overrides, folder = dict(map(parse_override, arguments.set)), arguments.output
    tables = {"data": corpora.lay_out(arguments.data, folder / "data")}
    systems = Systems(arguments.data, folder, overrides, arguments.aligner)
    for name in names:
        tables[name] = "\n\n".join(PARTS[name](systems))
        print(tables[name], end="\n\n", flush=True)
        write_atomically(folder / "tables.md", ("\n\n".join(tables.values()) + "\n").encode())
        write_atomically(folder / "curves.png", curves.plot(systems.trained.values()))
    print(f"The tables are in {folder / 'tables.md'}, and the curves in {folder / 'curves.png'}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("-o", "--output", type=Path, metavar="RUNS", required=True)
    parser.add_argument("--parts", help="some of lattice,fiction,translation,ablations (default: all)")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a key of every recipe"
    )
    parser.add_argument("--aligner", choices=("paper", "fast"), default="paper", help="as for `score`")
    try:
        run(parser.parse_args())
    except TermsteadyError as error:
        print(f"termsteady: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("termsteady: interrupted. Run the same command to go on.", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
