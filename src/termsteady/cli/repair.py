"""`termsteady repair` and `termsteady check`."""

import argparse
import json

from termsteady.cli.options import (
    Commands,
    add_docs,
    add_encoder,
    add_json,
    add_reading,
    add_repairing,
    options_from,
)


def add_commands(commands: Commands) -> None:
    repair = commands.add_parser(
        "repair", help="write the translation with its drifting names and terms made steady"
    )
    check = commands.add_parser(
        "check", help="list the names and terms that drift; exit with 1 if there are any"
    )
    repair.add_argument("-o", "--output", required=True, metavar="OUT", help="the file or folder to write")
    check.set_defaults(output=None)
    for parser in (repair, check):
        parser.add_argument(
            "source", metavar="SOURCE", help="a file or a folder; or one XLIFF, TMX or PO file"
        )
        parser.add_argument("translation", metavar="TRANSLATION", nargs="?", help="a file or a folder")
        add_reading(parser)
        add_docs(parser)
        add_repairing(parser)
        add_encoder(parser)
        add_json(parser)
        parser.set_defaults(run=_run)


def _run(arguments: argparse.Namespace) -> int:
    from termsteady import api
    from termsteady.report import data, terminal

    given = (arguments.source, arguments.translation, options_from(arguments))
    result = api.check(*given) if arguments.output is None else api.repair(*given, output=arguments.output)
    if arguments.json:
        print(json.dumps(data.as_json(result), ensure_ascii=False))
    else:
        terminal.show(result, arguments.output)
    return int(arguments.output is None and bool(result.findings or result.rewrites))
