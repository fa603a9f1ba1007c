"""What can be asked of `score` and `compare`. Imports nothing heavy, so that the command can read it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

PAPER_ENCODER = "google-bert/bert-base-multilingual-cased"
PAPER_LAYER = 8
DEFAULT_GROUPS = 200


class Kind(NamedTuple):
    label: str
    module: str
    """The module of this package that computes it."""
    needs_reference: bool
    needs_source: bool
    by_default: bool


METRICS = {
    "bleu": Kind("BLEU", "surface", True, False, True),
    "d_bleu": Kind("d-BLEU", "surface", True, False, True),
    "chrf": Kind("chrF", "surface", True, False, True),
    "ter": Kind("TER", "surface", True, False, True),
    "ltcr": Kind("LTCR", "ltcr", False, True, True),
    "ref_ltcr": Kind("ref-LTCR", "ltcr", True, True, True),
    "name_ltcr": Kind("LTCR of names", "ltcr", False, True, True),
    "inconsistency": Kind("Inconsistent tokens", "ltcr", False, True, False),
    "blonde": Kind("BlonDe", "blonde", True, False, False),
    "comet": Kind("COMET", "comet", True, True, False),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class ScoreOptions:
    multi_bleu: bool = False
    """BLEU and d-BLEU as lowercased multi-bleu.perl gives them, for text that is already tokenized."""
    tokenize: str | None = None
    """A sacreBLEU tokenizer for BLEU and d-BLEU, in place of the target language's."""
    aligner: Literal["paper", "fast"] = "paper"
    """The word links of the LTCR family: awesome-align's method, or the one that `repair` uses."""
    encoder: str | None = None
    """In place of the aligner's own model."""
    layer: int | None = None
    spacy_model: str | None = None
    """For BlonDe: a spaCy pipeline's name or folder, in place of en_core_web_sm."""
    comet_model: str = "Unbabel/wmt22-comet-da"
    comet_python: str | None = None
    """The Python that has COMET. By default, that of the comet-score command, or else this one."""
    resamples: int = 1000
    """Of the paired bootstrap, which runs when there are several translations. 0 turns it off."""
    seed: int = 12345
    per_document: bool = False
