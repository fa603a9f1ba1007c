"""The page on which people compare two translations blind, and the table of their answers."""

import re
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from rapidfuzz.distance import Indel

from termsteady.errors import TermsteadyError
from termsteady.files import refuse_overwrite, write_atomically, write_folder_atomically
from termsteady.metrics.corpus import Corpus
from termsteady.metrics.judging import KEY_SUFFIX, Key, sample, spare_key
from termsteady.metrics.options import DEFAULT_GROUPS
from termsteady.metrics.tally import Tally, Votes
from termsteady.report.page import render
from termsteady.report.scores import number, table

_TOKEN = re.compile(r"[^\W\u0e00-\u0eff\u3040-\u9fff]+|\S")  # unspaced scripts go by character


def key_path(page: Path) -> Path:
    return page.parent / f"{page.stem}{KEY_SUFFIX}"


def compare(
    corpus: Corpus,
    page: str | Path,
    *,
    groups: int = DEFAULT_GROUPS,
    seed: int | None = None,
    keep_identical: bool = False,
) -> Key:
    """Writes a page for judging the corpus's two translations, A and B, and its key beside it."""
    page = Path(page)
    refuse_overwrite([page, key_path(page)], corpus.files)
    if page.exists() and not page.is_file():
        raise TermsteadyError(f"{page} is not an ordinary file, so no key can lie beside it. Name a file.")
    shown, key = sample(corpus, groups, seed, keep_identical)
    data = {
        "comparison": key.comparison,
        # Browsers draw the same Han character differently for Chinese and for Japanese.
        "languages": [corpus.source_rules.code, corpus.target_rules.code],
        "groups": [
            [[source, *_marked(first, second)] for source, first, second in zip(*group, strict=True)]
            for group in shown
        ],
    }
    html = render("Which translation is better?", data, "compare.html", "compare.css", "compare.js")
    files = {Path(page.name): html.encode(), Path(key_path(page).name): key.encoded()}
    write_folder_atomically(page.parent, files)
    with suppress(OSError, TermsteadyError):  # the key beside the page is enough
        (spare := spare_key(key.comparison)).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(spare, key.encoded())
    return key


def _marked(first: str, second: str) -> list[list[str]]:
    """Each text in pieces: shared ones at even places, differing ones at odd places."""
    tokens = [list(_TOKEN.finditer(text)) for text in (first, second)]
    blocks = Indel.opcodes(*([token[0] for token in side] for side in tokens)).as_matching_blocks()
    marked = []
    for side, (text, words) in enumerate(zip((first, second), tokens, strict=True)):
        cuts, reached = [0], 0
        for block in blocks:
            if reached < (start := block.b if side else block.a):
                cuts += [words[reached].start(), words[start - 1].end()]
            reached = start + block.size
        marked.append([text[start:end] for start, end in pairwise([*cuts, len(text)])])
    return marked


def tally_text(tally: Tally) -> str:
    votes = [*tally.judges, tally.together] if len(tally.judges) > 1 else tally.judges
    blocks = [
        f"{tally.b}, compared with {tally.a}:",
        table([["judge", "better", "equal", "worse", "unanswered", "sign test p"], *map(_row, votes)]),
    ]
    if tally.agreement:
        rows = [
            [" and ".join(a.judges), *map(number, (a.groups, a.percent, a.kappa))] for a in tally.agreement
        ]
        blocks.append(table([["agreement", "groups", "% the same", "kappa"], *rows]))
    if tally.identical:
        blocks.append(
            f"Groups that were not offered because the translations are the same: {tally.identical}"
        )
    return "\n\n".join(blocks)


def _row(votes: Votes) -> list[str]:
    counts = votes.better, votes.equal, votes.worse
    shares = [f"{count} ({count / max(sum(counts), 1):.0%})" for count in counts]
    return [votes.judge, *shares, str(votes.unanswered), f"{votes.p_value:.3g}"]
