"""Flags that several commands share."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import TypeAlias

from termsteady.settings import DEFAULT_ENCODER, DEFAULT_LAYER, Options

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_reading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="source_language", metavar="LANG", help="ISO 639-1 code (default: detected)"
    )
    parser.add_argument(
        "--to", dest="target_language", metavar="LANG", help="ISO 639-1 code (default: detected)"
    )
    parser.add_argument(
        "--encoding", metavar="NAME", help="of input files that are not Unicode (default: detected)"
    )


def add_docs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--docs",
        type=Path,
        metavar="FILE",
        help="one document id per source line (default: all is one document)",
    )


def add_encoder(
    parser: argparse.ArgumentParser, model: str = DEFAULT_ENCODER, layer: int = DEFAULT_LAYER
) -> None:
    parser.add_argument(
        "--encoder",
        default=model,
        metavar="MODEL",
        help="a BERT-like model's name or folder (default: %(default)s)",
    )
    parser.add_argument(
        "--layer", type=int, default=layer, metavar="N", help="its layer (default: %(default)s)"
    )
    parser.add_argument(
        "--no-cache",
        dest="cache",
        action="store_false",
        help="neither use nor keep results of earlier runs; the converted model stays cached",
    )


def add_repairing(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the repair").add_argument
    add("--glossary", metavar="FILE", help="your decisions, as CSV, TSV, XLSX or TBX")
    add("--save-glossary", metavar="FILE", help="add the names and terms found to a CSV or TBX file")
    add("--report", metavar="FILE.html", help="write a page for reviewing the findings")
    for verb, default in (("edit", Options.edit_above), ("report", Options.report_above)):
        add(
            f"--{verb}-above",
            type=float,
            default=default,
            metavar="P",
            help=f"{verb} from this confidence (default: {default})",
        )
    add("--exhaustive", action="store_true", help="look at every segment and term; much slower")
    add("--model", metavar="DIR", help="choose with a repair model written by `train`")
    add("--rewrite", action="store_true", help="let that model change any word")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the results as JSON")


def options_from(arguments: argparse.Namespace) -> Options:
    return Options(**{f.name: getattr(arguments, f.name) for f in fields(Options) if f.name in arguments})
