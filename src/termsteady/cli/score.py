"""`termsteady score`."""

import argparse
import json
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from termsteady.cli.options import Commands, add_docs, add_json, add_reading
from termsteady.metrics.options import METRICS, PAPER_ENCODER, PAPER_LAYER, ScoreOptions

if TYPE_CHECKING:
    from termsteady.metrics.corpus import Corpus


def add_commands(commands: Commands) -> None:
    summary = "score translations with document-level metrics"
    parser = commands.add_parser(
        "score", help=summary, description=f"{summary.capitalize()}. Files are plain lines, WMT XML or SGML."
    )
    parser.set_defaults(run=run)
    defaults = ScoreOptions()
    add = parser.add_argument
    add("translations", type=Path, nargs="+", metavar="TRANSLATION", help="the first is the baseline")
    add("--ref", type=Path, action="append", default=[], metavar="FILE", help="a reference; may be repeated")
    add("--source", type=Path, metavar="FILE", help="needed by the LTCR family and COMET")
    optional = ", ".join(name for name, kind in METRICS.items() if not kind.by_default)
    add(
        "--metrics",
        metavar="A,B",
        help=f"from {', '.join(METRICS)} (default: all that the files allow, except {optional})",
    )
    add("--per-document", action="store_true", help="also give each document's scores")
    add_docs(parser)
    add_reading(parser)
    add_json(parser)
    add("--no-cache", action="store_true", help="changes nothing: scores are never cached")

    add = parser.add_argument_group("BLEU and d-BLEU").add_argument
    add("--multi-bleu", action="store_true", help="as lowercased multi-bleu.perl, for tokenized text")
    add("--tokenize", metavar="NAME", help="a sacreBLEU tokenizer (default: the target language's)")

    add = parser.add_argument_group("LTCR").add_argument
    add(
        "--aligner",
        choices=("paper", "fast"),
        default=defaults.aligner,
        help="awesome-align's method, or the one that repair uses (default: %(default)s)",
    )
    add("--encoder", metavar="MODEL", help=f"its model's name or folder (for paper: {PAPER_ENCODER})")
    add("--layer", type=int, metavar="N", help=f"that model's layer (for paper: {PAPER_LAYER})")

    add = parser.add_argument_group("BlonDe and COMET").add_argument
    add("--spacy-model", metavar="MODEL", help="a spaCy pipeline's name or folder (default: en_core_web_sm)")
    add(
        "--comet-model",
        default=defaults.comet_model,
        metavar="MODEL",
        help="a name or a checkpoint file (default: %(default)s)",
    )
    add("--comet-python", metavar="PATH", help="the Python that has COMET (default: that of comet-score)")

    add = parser.add_argument_group("paired bootstrap, for several translations").add_argument
    add(
        "--resamples",
        type=int,
        default=defaults.resamples,
        metavar="N",
        help="0 for none (default: %(default)s)",
    )
    add("--seed", type=int, default=defaults.seed, metavar="N", help="(default: %(default)s)")


def corpus_of(
    options: argparse.Namespace, translations: list[Path], references: list[Path], source: Path | None
) -> "Corpus":
    from termsteady.metrics.corpus import read_corpus

    return read_corpus(
        translations,
        references,
        source,
        docs=options.docs,
        source_language=options.source_language,
        target_language=options.target_language,
        encoding=options.encoding,
    )


def run(options: argparse.Namespace) -> int:
    from termsteady.metrics.scoring import score
    from termsteady.report.scores import scores_json, scores_text

    corpus = corpus_of(options, options.translations, options.ref, options.source)
    settings = ScoreOptions(**{field.name: getattr(options, field.name) for field in fields(ScoreOptions)})
    scores = score(corpus, None if options.metrics is None else options.metrics.split(","), settings)
    print(
        json.dumps(scores_json(scores), ensure_ascii=False, indent=2) if options.json else scores_text(scores)
    )
    return 0
