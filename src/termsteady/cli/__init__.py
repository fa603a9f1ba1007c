"""The `termsteady` command. A subcommand imports its work only when it runs, so `--help` is instant."""

import argparse
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence

from termsteady.cli import align, compare, repair, score, train, translate
from termsteady.errors import TermsteadyError


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="termsteady", description="Find and fix the names and terms that drift in a machine translation."
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (repair, translate, align, score, compare, train):
        module.add_commands(commands)
    options = parser.parse_args(arguments)

    logging.basicConfig(format="termsteady: %(message)s")
    # The encoder keeps every core busy; NumPy's own threads would only spin against it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)  # inputs become many small objects, and hardly any are garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows would refuse Chinese
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except TermsteadyError as error:
        print(f"termsteady: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("termsteady: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
