"""What a table's header calls its columns: by their job, or by their language."""

import functools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from termsteady.errors import TermsteadyError
from termsteady.formats.part import language_of
from termsteady.glossary.entry import tidy

# Earlier groups win: beside "Term", a column called "Source" says where the term was found.
_LABELS = [
    (
        "term",
        "sourceterm sourcetext sourcephrase sourcename sourceword originalterm originaltext originalname",
    ),
    ("term", "term terms 原文 原词 原名 原語 源文 源术语 ausgangsterm термин оригинал"),
    ("term", "source src original raw 术语 術語 用語 begriff terme término quelle ausgangstext origen"),
    ("term", "name word phrase character sourcelanguage 名称 名稱 名前 人名 源语言 ausgangssprache"),
    ("rendering", "rendering renderings targetterm targettext targetphrase targetname targetword"),
    ("rendering", "translation translations translated translatedname translatedterm preferredtranslation"),
    ("rendering", "译文 譯文 译名 譯名 翻译 翻譯 訳語 訳文 翻訳 übersetzung traduction traducción перевод"),
    ("rendering", "target tgt trg dst ziel zielterm zieltext cible destino"),
    ("rendering", "targetlanguage 目标语言 zielsprache"),
    ("variants", "variants variant allowedvariants allowed synonyms varianten variantes варианты 变体 變體"),
    ("leave", "leave leavealone ignore skip 忽略"),
    ("note", "note notes comment comments remark remarks 备注 備註 備考 notiz kommentar nota примечание"),
]
_JOBS = {label: (rank, job) for rank, (job, labels) in enumerate(_LABELS, 1) for label in labels.split()}
_FILLER = re.compile(r"\b(?:terms?|names?|text|translation|rendering|source|target|simplified|traditional)\b")
_TAG = re.compile(r"[a-z]{2,3}(?:[-_][a-z0-9]{2,4}){0,2}")


class Header(NamedTuple):
    labels: Sequence[str]
    """Empty where the table has no header."""
    columns: dict[str, int]
    """The place of each of `cells.COLUMNS` that the table has."""


def header_of(cells: Sequence[str], languages: tuple[str, str], where: str) -> Header | None:
    """None unless the row names both a column of terms and one of renderings."""
    ranked = sorted((*hit, index) for index, cell in enumerate(cells) if (hit := _job(cell, languages)))
    if not {"term", "rendering"} <= {job for _, job, _ in ranked}:
        return None
    best: dict[str, tuple[int, int]] = {}
    for rank, job, index in ranked:
        best_rank, other = best.setdefault(job, (rank, index))
        if other != index and rank == best_rank and job != "note":
            raise TermsteadyError(
                f"{where}: both {cells[other]!r} and {cells[index]!r} could be the {job} column. "
                "Rename one of them."
            )
    return Header(cells, {job: index for job, (_, index) in best.items()})


def is_half_header(cells: Sequence[str], languages: tuple[str, str]) -> bool:
    """Whether a row that `header_of` refused still looks like labels, and so must not become an entry."""
    # The entries "name, 名称" and "French, 法语" say one thing twice, which no header does.
    jobs = [job[1] for cell in cells[:2] if (job := _job(cell, languages))]
    named = [code for cell in cells if (code := _language(_plain(cell), languages))]
    return len(set(named)) > 1 or (len(jobs) == 1 and len(named) < 2)


def _job(cell: str, languages: tuple[str, str]) -> tuple[int, str] | None:
    label = _plain(cell)
    if job := _JOBS.get(re.sub(r"[\W_]", "", label)):
        return job
    # "Target (zh)", "Chinese (Simplified)"
    outside, _, inside = (part.strip(" )]") for part in label.replace("[", "(").partition("("))
    job = _JOBS.get(re.sub(r"[\W_]", "", outside))
    if job and job[1] not in ("term", "rendering"):
        return job
    code = _language(inside if job else outside, languages)
    codes = [*map(language_of, languages)]
    if code is None or (job and codes == [code, code]):
        return job
    return (0, ("term", "rendering")[codes.index(code)]) if code in codes else None


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", tidy(cell)).casefold()


def _language(label: str, languages: tuple[str, str]) -> str | None:
    label = _FILLER.sub("", label.replace("_", " ")).strip(" -:")
    if not label:
        return None
    names = _language_names(languages)
    if label not in names and _TAG.fullmatch(tag := label.replace(" ", "-")):
        label = language_of(tag)
    # Chinese says 英文 as readily as 英语, and adds 名 for a column of names.
    return names.get(label) or names.get(re.sub("^[简簡繁][体體]|名$", "", label).replace("英文", "英语"))


def writes_latin(language: str) -> bool:
    from babel.core import get_global

    return "Latn" in get_global("likely_subtags").get(language_of(language), "Latn")


@functools.cache
def _language_names(languages: tuple[str, str]) -> dict[str, str]:
    """Codes and names of languages, as speakers of English and of these two write them."""
    from babel import Locale, localedata

    names = {"cn": "zh", "jp": "ja", "日文": "ja"}
    for speaker in dict.fromkeys(("en", *map(language_of, languages))):
        if localedata.exists(speaker):
            for code, name in Locale(speaker).languages.items():
                if len(code) == 2:
                    names |= {code: code, name.casefold(): code}
    return names
