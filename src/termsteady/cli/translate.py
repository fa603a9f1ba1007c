"""`termsteady translate`."""

import argparse
import json
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from termsteady.cli.options import (
    Commands,
    add_docs,
    add_encoder,
    add_json,
    add_reading,
    add_repairing,
    options_from,
)
from termsteady.errors import TermsteadyError
from termsteady.extras import from_extra
from termsteady.translate.options import Method, TranslateOptions, Unit

if TYPE_CHECKING:
    from termsteady.translate.api import EngineGiven


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("translate", help="translate by paragraph with any engine, then repair")
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a file or a folder; in XLIFF, TMX and PO, empty targets are filled")
    add("-o", "--output", required=True, metavar="OUT", help="the file or folder to write")
    add_reading(parser)
    add_docs(parser)
    add(
        "--engine",
        help="a folder written by train, a Hugging Face name or folder, or the base URL of an "
        "OpenAI-compatible server (default: the OPUS-MT model for the languages)",
    )
    add(
        "--unit",
        choices=get_args(Unit),
        help="how much is translated at once (default: paragraph, or what the model was trained on)",
    )
    add(
        "--paragraph-characters",
        type=int,
        metavar="N",
        help="(default: 256 for Chinese, 768 for English; less for some models)",
    )
    add(
        "--realign",
        choices=get_args(Method),
        help="how segments get their share of a paragraph (default: %(default)s)",
    )
    add("--beam", type=int, metavar="N", help="for a Hugging Face model (default: %(default)s)")

    add = parser.add_argument_group("with a server, whose key is read from OPENAI_API_KEY").add_argument
    add("--engine-model", metavar="NAME", help="the model's name on the server")
    add("--concurrency", type=int, metavar="N", help="requests at a time (default: %(default)s)")
    add("--timeout", type=float, metavar="SECONDS", help="for one request (default: %(default)s)")
    add("--temperature", type=float, metavar="T", help="(default: the server's)")
    add("--max-tokens", type=int, metavar="N", help="in one answer (default: the server's)")

    parser.add_argument(
        "--no-repair", dest="repair", action="store_false", help="keep the engine's words as they are"
    )
    add_repairing(parser)
    add_encoder(parser)
    add_json(parser)
    parser.set_defaults(run=_run, **{field.name: field.default for field in fields(TranslateOptions)})


def _run(arguments: argparse.Namespace) -> int:
    from termsteady.report import data, terminal
    from termsteady.translate.api import translate_file

    arguments.resume = arguments.cache
    settings = TranslateOptions(**{f.name: getattr(arguments, f.name) for f in fields(TranslateOptions)})
    done = translate_file(
        arguments.source,
        _engine(arguments.engine),
        options_from(arguments),
        settings,
        output=arguments.output,
    )
    if arguments.json:
        failed = [{"place": place, "reason": reason} for place, reason in done.failures.items()]
        summary = {"failed": failed, "sent": done.sent, "redone": done.redone}
        print(json.dumps(data.as_json(done.repair) | summary, ensure_ascii=False))
    elif settings.repair:
        terminal.show(done.repair, arguments.output if done.repair.findings else None)
    if done.failures:
        listed = "".join(f"\n  {place}: {reason}" for place, reason in done.failures.items())
        raise TermsteadyError(
            f"{arguments.output} is incomplete. Run the same command again to retry these parts of "
            f"{arguments.source}:{listed}"
        )
    return 0


def _engine(name: str | None) -> "EngineGiven":
    """Loads a folder that `train` wrote, which `translate` itself must not import the code for."""
    from termsteady.translate.engines.store import is_trained
    from termsteady.translate.engines.trained import TrainedModel

    if not (name and is_trained(Path(name))):
        return name
    with from_extra("train", "A trained model"):
        from termsteady.neural import translator

    return TrainedModel(Path(name), translator.load(Path(name)))
