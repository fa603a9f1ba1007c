"""The markup of the GuoFeng web-novel corpus, with the three filters of An et al. (2023)."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from termsteady.errors import TermsteadyError
from termsteady.languages import language
from termsteady.neural.data.lines import Line, joined
from termsteady.neural.settings import Recipe

_TAG = re.compile(r"<(/?(?:BOOK|CHAPTER))(?:\s[^>]*)?>")
_DIALOGUE = re.compile(r"#[<>]#")


def lines(rows: Iterable[tuple[str, ...]], recipe: Recipe, source: Path, target: Path) -> Iterator[Line]:
    """Each chapter is a document. Whatever is merged is merged on both sides, and within its chapter."""
    notes = re.compile(recipe.files.notes)
    languages = language(recipe.source_language), language(recipe.target_language)
    for chapter, group in groupby(_untagged(rows, source, target), lambda line: line.document):
        waiting: list[Line] = []
        in_dialogue = [False, False]
        for line in group:
            texts = [line.source, notes.sub("", line.target)]
            for side, text in enumerate((line.source, line.target)):
                if marks := _DIALOGUE.findall(text):
                    in_dialogue[side] = marks[-1] == "#<#"
            ours, theirs = (" ".join(_DIALOGUE.sub("", text).split()) for text in texts)
            waiting.append(Line(chapter, ours, theirs))
            if ours and theirs and not any(in_dialogue):
                yield joined(waiting, *languages)
                waiting = []
        if waiting:
            yield joined(waiting, *languages)


def _untagged(rows: Iterable[tuple[str, ...]], source: Path, target: Path) -> Iterator[Line]:
    chapter = 0
    for number, row in enumerate(rows, 1):
        ours, theirs = (tag[1] if (tag := _TAG.fullmatch(text)) else None for text in row)
        if ours != theirs:
            raise TermsteadyError(
                f"{source} and {target}, line {number}: the <{ours or theirs}> tag is in only one of them. "
                "Look above it for a line that is missing on one side."
            )
        if ours:
            chapter = number
        else:
            yield Line(str(chapter), *row)
