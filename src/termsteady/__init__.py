"""Find and fix the names and terms that drift in a machine translation."""

import importlib
from typing import TYPE_CHECKING, Any

from termsteady.document import Edit, Segment
from termsteady.errors import TermsteadyError
from termsteady.settings import Options

if TYPE_CHECKING:
    from termsteady.alignment import align_sentences, align_words
    from termsteady.api import check, check_lines, repair
    from termsteady.consistency.findings import Finding, Result
    from termsteady.metrics.corpus import Corpus, read_corpus
    from termsteady.metrics.options import ScoreOptions
    from termsteady.metrics.scoring import Score, score
    from termsteady.metrics.tally import Tally, tally
    from termsteady.report.compare import compare
    from termsteady.translate.api import Translation, translate_file, translate_lines
    from termsteady.translate.options import TranslateOptions

__all__ = [
    "Corpus",
    "Edit",
    "Finding",
    "Options",
    "Result",
    "Score",
    "ScoreOptions",
    "Segment",
    "Tally",
    "TermsteadyError",
    "TranslateOptions",
    "Translation",
    "align_sentences",
    "align_words",
    "check",
    "check_lines",
    "compare",
    "read_corpus",
    "repair",
    "score",
    "tally",
    "translate_file",
    "translate_lines",
]

# Imported on first use: the command imports this package too, and `--help` should be instant.
_MODULES = {
    name: module
    for module, names in {
        "api": "check check_lines repair",
        "alignment": "align_sentences align_words",
        "consistency.findings": "Finding Result",
        "metrics.corpus": "Corpus read_corpus",
        "metrics.options": "ScoreOptions",
        "metrics.scoring": "Score score",
        "metrics.tally": "Tally tally",
        "report.compare": "compare",
        "translate.api": "Translation translate_file translate_lines",
        "translate.options": "TranslateOptions",
    }.items()
    for name in names.split()
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
