"""BLEU, d-BLEU, chrF and TER. sacreBLEU does all the counting and all the arithmetic.

Its public calls return only finished scores, so this uses the hooks that its own significance tests use.
"""

import logging
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF
from sacrebleu.metrics.ter import TER

from termsteady.errors import TermsteadyError
from termsteady.metrics.corpus import Corpus
from termsteady.metrics.counts import Counts, Figures, Measured, summed
from termsteady.metrics.options import ScoreOptions

_log = logging.getLogger(__name__)

_TOKENIZERS = {"zh": "zh", "ja": "ja-mecab", "ko": "ko-mecab"}
_EAST_ASIAN = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]")
_EFFORT = {"bleu": 1, "d_bleu": 1, "chrf": 2, "ter": 20}  # for a character, roughly
_WORTH_A_PROCESS = 40_000  # effort that outweighs starting one
_WORTH_A_PROGRESS_BAR = 2_000_000
_TASKS_PER_PROCESS = 16

_Rows = list[list[Counts]]  # [segments, translations, counts]


class _Job(NamedTuple):
    metric: Any
    references: Sequence[Sequence[str]]  # [references, segments]
    translations: Sequence[Sequence[str]]  # [translations, segments]

    def counts(self, segments: range) -> _Rows:
        """A line that several translations share is counted once."""
        rows = []
        for segment in segments:
            (known,) = self.metric._cache_references([[lines[segment]] for lines in self.references])
            texts = [lines[segment] for lines in self.translations]
            counts = {
                text: self.metric._compute_segment_statistics(self.metric._preprocess_segment(text), known)
                for text in set(texts)
            }
            rows.append([counts[text] for text in texts])
        return rows


def measure(corpus: Corpus, names: Sequence[str], options: ScoreOptions) -> Iterator[tuple[str, Measured]]:
    language = _language(corpus)
    spans = [span for _, span in corpus.documents]
    jobs = []
    for name in names:
        sides = [corpus.references, list(corpus.translations.values())]
        if name == "d_bleu":
            sides = [[[" ".join(t[s.start : s.stop]) for s in spans] for t in side] for side in sides]
        jobs.append(_Job(_metric(name, language, options), *sides))
    if {"bleu", "d_bleu"} & set(names) and not options.multi_bleu and options.tokenize != "none":
        _warn_if_tokenized(corpus)

    size = sum(len(line) for lines in corpus.translations.values() for line in lines)
    counted = _count(jobs, size * sum(_EFFORT[name] for name in names))
    for name, job, rows in zip(names, jobs, counted, strict=True):
        counts: list[Sequence[Counts]] = list(zip(*rows, strict=True))
        if name != "d_bleu":
            counts = [[summed(lines[span.start : span.stop]) for span in spans] for lines in counts]
        job.metric.num_refs = len(corpus.references)
        unit = "unit:document|" if name == "d_bleu" else ""
        yield name, Measured(f"{unit}{job.metric.get_signature()}", counts, partial(_figures, job.metric))


def _figures(metric: Any, counts: Counts) -> Figures:
    return {"score": metric._compute_score_from_stats(list(counts)).score}


def _language(corpus: Corpus) -> str:
    """Only three languages have a tokenizer of their own, so most texts need no detection."""
    if corpus.target_language in _TOKENIZERS:
        return corpus.target_language
    return corpus.target_rules.code if any(map(_EAST_ASIAN.search, corpus.target_sample)) else ""


def _metric(name: str, language: str, options: ScoreOptions) -> Any:
    if name == "chrf":
        return CHRF()
    if name == "ter":  # with its defaults, a Chinese sentence is one word
        unspaced = language in ("zh", "ja")
        return TER(normalized=unspaced, asian_support=unspaced)
    tokenize = options.tokenize or ("none" if options.multi_bleu else _TOKENIZERS.get(language, "13a"))
    if tokenize not in BLEU.TOKENIZERS:
        raise TermsteadyError(f"--tokenize {tokenize} is unknown. Choose from {', '.join(BLEU.TOKENIZERS)}.")
    smoothing = "none" if options.multi_bleu else "exp"
    try:
        return BLEU(tokenize=tokenize, lowercase=options.multi_bleu, smooth_method=smoothing)
    except (ImportError, RuntimeError, OSError) as error:
        package = f"sacrebleu[{tokenize[:2]}]" if tokenize.endswith("mecab") else "sentencepiece"
        reason = " ".join(str(error).split()).partition(".")[0]
        raise TermsteadyError(
            f"BLEU's tokenizer {tokenize} cannot be loaded ({reason}). "
            f"Run pip install '{package}', or choose another with --tokenize, such as char."
        ) from error


def _warn_if_tokenized(corpus: Corpus) -> None:
    for name, lines in corpus.translations.items():
        if sum(line.endswith(" .") for line in lines) >= 100:  # sacreBLEU's own test
            _log.warning(f"{name} looks tokenized, which changes BLEU. Detokenize it, or give --multi-bleu.")


def _count(jobs: list[_Job], effort: int) -> list[_Rows]:
    """Each job's rows, counted on several cores if there is enough to do."""
    processes = _processes(effort)
    tasks = []
    for index, job in enumerate(jobs):
        size = len(job.references[0])
        step = size // (processes * _TASKS_PER_PROCESS) + 1
        tasks += [(index, range(start, min(start + step, size))) for start in range(0, size, step)]
    counted: list[_Rows] = [[] for _ in jobs]
    with ExitStack() as stack:
        results: Iterator[_Rows] = (jobs[index].counts(segments) for index, segments in tasks)
        if processes > 1:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            pool = ProcessPoolExecutor(processes, get_context("fork"), _adopt, (jobs,))
            stack.callback(pool.shutdown, cancel_futures=True)
            results = pool.map(_count_task, tasks)
        rows: Iterator[tuple[int, list[Counts]]]
        rows = ((index, row) for (index, _), part in zip(tasks, results, strict=True) for row in part)
        if effort > _WORTH_A_PROGRESS_BAR:
            from termsteady.report.progress import tracked

            rows = tracked(rows, sum(len(segments) for _, segments in tasks), "Scoring")
        for index, row in rows:
            counted[index].append(row)
    return counted


def _processes(effort: int) -> int:
    # Only a fork starts fast enough to pay, and only on Linux and without other threads is it safe.
    if effort < 2 * _WORTH_A_PROCESS or sys.platform != "linux" or threading.active_count() > 1:
        return 1
    from multiprocessing import current_process

    if current_process().daemon:  # a pool's worker may have no children
        return 1
    return min(len(os.sched_getaffinity(0)), effort // _WORTH_A_PROCESS)


_adopted: list[_Job] = []  # in a worker only: a fork inherits tokenizers that cannot be pickled


def _adopt(jobs: list[_Job]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports an interruption, once
    _adopted[:] = jobs


def _count_task(task: tuple[int, range]) -> _Rows:
    return _adopted[task[0]].counts(task[1])
