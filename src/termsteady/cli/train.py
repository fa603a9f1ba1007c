"""`termsteady prepare` and `termsteady train`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from termsteady.cli.options import Commands
from termsteady.errors import TermsteadyError
from termsteady.extras import from_extra

if TYPE_CHECKING:
    from termsteady.neural.jobs import Job


def add_commands(commands: Commands) -> None:
    prepare = commands.add_parser("prepare", help="build the training data of a recipe")
    train = commands.add_parser("train", help="train a translation or repair model, or resume its training")
    for parser in (prepare, train):
        parser.add_argument("recipe", type=Path, metavar="RECIPE.toml")
        parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="the folder to write")
        parser.add_argument(
            "--data", metavar="FOLDER", help="where the corpora are (default: as in the recipe)"
        )
        for flag, side in (("--from", "source"), ("--to", "target")):
            parser.add_argument(
                flag, dest=side, metavar="LANG", help="ISO 639-1 code (default: as in the recipe)"
            )
        parser.add_argument(
            "--set", action="append", default=[], metavar="KEY=VALUE", help="change a key of the recipe"
        )
        parser.add_argument(
            "--shared",
            type=Path,
            metavar="FOLDER",
            help="keep prepared data and needed models here, for other recipes to use too (default: DIR)",
        )
        parser.add_argument(
            "--minutes", type=float, metavar="N", help="stop training cleanly after this time"
        )
    train.add_argument("--dry-run", action="store_true", help="print the model's size; needs no data")
    prepare.set_defaults(run=_run, report=_prepare, dry_run=False)
    train.set_defaults(run=_run, report=_train)


def _run(arguments: argparse.Namespace) -> int:
    with from_extra("train", "Training"):
        from termsteady.neural import cluster, jobs
        from termsteady.neural.recipe import parse_override

    if not (arguments.output or arguments.dry_run):
        raise TermsteadyError("Name the folder to write with -o DIR.")
    if arguments.minutes is not None and not arguments.minutes >= 0:
        raise TermsteadyError(f"--minutes {arguments.minutes} is not a length of time. Give 0 or more.")
    flags = {
        "files.folder": arguments.data,
        "source_language": arguments.source,
        "target_language": arguments.target,
    }
    overrides = dict(map(parse_override, arguments.set)) | {
        key: value for key, value in flags.items() if value
    }
    with cluster.join() as processes:
        deadline = jobs.deadline_in(arguments.minutes)
        job = jobs.Job(
            arguments.recipe, arguments.output or Path(), processes, overrides, arguments.shared, deadline
        )
        try:
            lines = (_sizes if arguments.dry_run else arguments.report)(job)
        except jobs.OutOfTime as place:
            lines = [f"Time is up at {place}. Run the same command to go on."]
        if processes.leads:
            print(*lines, sep="\n")
    return 0


def _sizes(job: "Job") -> list[str]:
    architecture = job.recipe().model.architecture
    return [f"{name}: {architecture}, {size:,} parameters" for name, size in job.sizes().items()]


def _prepare(job: "Job") -> list[str]:
    return [
        f"{name}, {part}: {len(data):,} instances, {data.target_size:,} target tokens, in {data.folder}"
        for name, datasets in job.prepare().items()
        for part, data in zip(("train", "valid"), datasets, strict=True)
    ]


def _train(job: "Job") -> list[str]:
    lines = []
    for name, progress in job.train().items():
        best = progress.validations[progress.best or 0]
        figures = ", ".join(f"{key} {best[key]:.4f}" for key in ("loss", "bleu") if key in best)
        lines.append(f"{name}: {progress.updates:,} updates; best at {best['updates']:,} with {figures}")
    return [*lines, f"The model is in {job.output}"]
