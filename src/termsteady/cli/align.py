"""`termsteady align`."""

import argparse
import json

from termsteady.cli.options import Commands, add_encoder, add_json, add_reading, options_from


def add_commands(commands: Commands) -> None:
    align = commands.add_parser("align", help="show which words or sentences translate which")
    units = align.add_subparsers(title="units", metavar="UNIT", required=True)
    words = units.add_parser("words", help="print a line of 0-based i-j links for each pair of lines")
    sentences = units.add_parser("sentences", help="print one bead a line, as [0, 1]:[0]")
    words.add_argument("--tokenized", action="store_true", help="the words are already separated by spaces")
    for parser, run in ((words, _words), (sentences, _sentences)):
        parser.add_argument("source", metavar="SOURCE")
        parser.add_argument("translation", metavar="TRANSLATION")
        add_reading(parser)
        add_encoder(parser)
        add_json(parser)
        parser.set_defaults(run=run)


def _words(arguments: argparse.Namespace) -> int:
    from termsteady.alignment import align_words

    found = align_words(
        arguments.source, arguments.translation, options_from(arguments), tokenized=arguments.tokenized
    )
    if arguments.json:
        print(json.dumps([alignment._asdict() for alignment in found], ensure_ascii=False))
    else:
        for alignment in found:
            print(*(f"{i}-{j}" for i, j in alignment.links))
    return 0


def _sentences(arguments: argparse.Namespace) -> int:
    from termsteady.alignment import align_sentences

    beads = align_sentences(arguments.source, arguments.translation, options_from(arguments))
    if arguments.json:
        print(json.dumps([bead._asdict() for bead in beads]))
    else:
        for bead in beads:
            print(f"{list(bead.source)}:{list(bead.target)}")
    return 0
