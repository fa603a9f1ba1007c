"""COMET, through its own package in its own Python, since it pins old versions of NumPy and transformers."""

import json
import logging
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from termsteady.errors import TermsteadyError
from termsteady.metrics.corpus import Corpus
from termsteady.metrics.counts import Counts, Figures, Measured, percent, signature
from termsteady.metrics.options import ScoreOptions

_log = logging.getLogger(__name__)

_SET_UP = (
    "Install it apart from termsteady with pipx install unbabel-comet --preinstall 'setuptools<81', "
    "or give --comet-python the Python of an environment that has it."
)


def measure(corpus: Corpus, names: Sequence[str], options: ScoreOptions) -> Iterator[tuple[str, Measured]]:
    """The mean over segments. COMET reads one reference at a time, so several are averaged too."""
    source, references = corpus.source or (), corpus.references
    triples = [  # [translations, segments, references]
        [[(source[n], line, reference[n]) for reference in references] for n, line in enumerate(lines)]
        for lines in corpus.translations.values()
    ]
    distinct = list(dict.fromkeys(triple for rows in triples for row in rows for triple in row))
    answer = _ask(distinct, options)
    scores = dict(zip(distinct, answer["scores"], strict=True))
    too_long = {distinct[index] for index in answer["too_long"]}
    counts = []
    for name, rows in zip(corpus.translations, triples, strict=True):
        cut = [not too_long.isdisjoint(row) for row in rows]
        if any(cut):
            _log.warning(
                f"COMET reads only {answer['limit']} tokens of a segment, so it missed the end of "
                f"{sum(cut)} in {name}, first at line {cut.index(True) + 1}. Split them into sentences."
            )
        means = [sum(scores[triple] for triple in row) / len(row) for row in rows]
        counts.append(
            [(sum(means[s.start : s.stop]), len(s), sum(cut[s.start : s.stop])) for _, s in corpus.documents]
        )
    settings = signature(nrefs=len(references), model=options.comet_model, comet=answer["version"])
    yield "comet", Measured(settings, counts, _figures)


def _figures(counts: Counts) -> Figures:
    total, segments, truncated = counts
    return {"score": percent(total, segments), "truncated_segments": truncated}


def _python(options: ScoreOptions) -> str:
    if options.comet_python:
        return options.comet_python
    command = shutil.which("comet-score")
    return (command and shutil.which("python", path=Path(command).resolve().parent)) or sys.executable


def _ask(triples: list[tuple[str, str, str]], options: ScoreOptions) -> dict[str, Any]:
    python, worker = _python(options), Path(__file__).with_name("comet_worker.py")
    with tempfile.TemporaryDirectory() as scratch:
        question, answer = Path(scratch, "question.json"), Path(scratch, "answer.json")
        question.write_text(json.dumps({"model": options.comet_model, "triples": triples}))
        # Run by runpy, so that this folder is not on the path and this module cannot pass for the package.
        script = "import runpy, sys; sys.path.pop(0); runpy.run_path(sys.argv.pop(1), run_name='__main__')"
        try:
            run = subprocess.run([python, "-c", script, worker, question, answer], capture_output=True)
        except OSError as error:
            raise TermsteadyError(f"Cannot run {python} for COMET: {error.strerror}. {_SET_UP}") from None
        if run.returncode == 0 and answer.exists():
            result: dict[str, Any] = json.loads(answer.read_bytes())
            return result
    reason = run.stderr.decode(errors="replace").strip().rpartition("\n")[2] or f"status {run.returncode}"
    if reason.startswith(("ModuleNotFoundError", "ImportError")):
        raise TermsteadyError(f"COMET cannot be imported by {python} ({reason}). {_SET_UP}")
    raise TermsteadyError(
        f"COMET failed with the model {options.comet_model} ({reason}). Check the network, "
        "or give --comet-model another name or the path of a checkpoint."
    )
