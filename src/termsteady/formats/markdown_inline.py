"""The markup inside a Markdown paragraph. markdown-it keeps no offsets there, so it is found here."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from html import unescape

from markdown_it.common.utils import normalizeReference

from termsteady.document import OPAQUE
from termsteady.formats.html import CODE
from termsteady.formats.runs import BREAK_RUN, OPAQUE_RUN, Patch, Run, fixed, scan

_LABEL = r"\[(?:[^\[\]\\]++|\\.|\[[^\[\]]*+\])*+\]"
_DESTINATION = r"\((?:[^()\\]++|\\.|\([^()]*+\))*+\)"
_INLINE = re.compile(
    rf"""
      \\(?P<escaped>[!-/:-@\[-`{{-~])
    | (?P<reference>&\#?\w{{1,32}};)
    | (?P<opaque>
          (?<!`)(?P<ticks>`++) .+? (?<!`)(?P=ticks)(?!`)
        | <[A-Za-z][A-Za-z0-9+.-]{{1,31}}:[^\s<>]*+> | <[^\s<>@]++@[^\s<>]++>
        | <(?P<code>{"|".join(sorted(CODE))}|sup)\b (?:[^<]++|<(?!/?(?P=code)\b))*+ </(?P=code)>
        | <img\b[^<>]*+>
        | !{_LABEL} (?:{_DESTINATION}|\[[^\[\]]*+\]) | \[\^[^\s\[\]]++\]:? | \[\[[^\[\]]++\]\]
        | \$\$[^$]++\$\$ | (?<![A-Za-z0-9])\$(?![\s\d])[^$]++(?<!\s)\$(?!\d)
      )
    | (?P<ruby><ruby\b (?:[^<]++|<(?!/?ruby\b))*+ </ruby>)
    | (?P<break><br\s*/?>)
    | \[(?=(?:[^\[\]\\]++|\\.|\[[^\[\]]*+\])*+\]{_DESTINATION}) | \]{_DESTINATION}
    | \[(?=[^\[\]]++\]\[[^\[\]]++\]) | \]\[[^\[\]]++\]
    | \[(?P<label>[^\[\]]++)\](?:\[\])?
    | <!--(?:[^<-]++|-(?!->)|<(?!!--))*+--> | </?[A-Za-z][A-Za-z0-9-]*+(?:\s[^<>]*+|/)?>
    | \\(?=[\r\n])
    | (?P<emphasis>\*++|_++|~~)
    """,
    re.VERBOSE | re.DOTALL,
)
_EMPHASIS = re.compile(r"(?<!\\)(?:\*+|_+|~~)")
_MARKS = {"*", "_", "~"}
_BLOCK_MARK = re.compile(r"\s*(?:[-+=]+|\d+[.)])(?!\S)")
_BLOCK_MARK_END = re.compile(r"^(?:\d+(?=[.)](?!\S))|(?=[-+=]+(?!\S)))")
_BOX_OR_ALERT = re.compile(r"[ xX]|![A-Z]+")
_READING = re.compile(r"<r[tp]\b[^<>]*>[^<]*|<[^<>]*>")
_SPECIAL = re.compile(r"[\\`*_\[\]<>&|~#$]|!$")


def inline_runs(content: str, offset: int, labels: Container[str]) -> Iterator[Run]:
    """Runs count from the start of `content`; the patches to them will count from `offset`."""
    # A mark that has no partner is an ordinary character.
    counts = Counter(mark[0][0] for mark in _EMPHASIS.finditer(content) if _can_emphasise(mark))

    def escape(patch: Patch) -> str | None:
        if patch.forced:
            return _BLOCK_MARK_END.sub(r"\g<0>\\", _escaped(patch.text))
        return _escape(content, patch.start - offset, patch.end - offset, patch.text)

    def meaning(match: re.Match[str]) -> str | Run | list[Run]:
        if match["label"]:
            # The text of such a link is also the key to its address. Otherwise these are mere brackets.
            if normalizeReference(match["label"]) in labels:
                return fixed(match["label"])
            if _BOX_OR_ALERT.fullmatch(match["label"]):
                return fixed(match[0])
            start, end = match.span("label")
            inside = scan(content, start, end, _INLINE, meaning, escape)
            closing = fixed(content[end : match.end()], end, match.end(), escape)
            return [fixed("[", start - 1, start, escape), *inside, closing]
        if match["emphasis"] and not (counts[match[0][0]] > 1 and _can_emphasise(match)):
            return Run(match[0], *match.span(), escape=escape)
        if match["opaque"]:
            is_note = match[0].startswith(("[^", "<sup"))
            return OPAQUE_RUN if is_note else fixed(OPAQUE, *match.span(), escape)
        if match["break"]:
            return BREAK_RUN
        if match["ruby"]:
            return fixed(unescape(_READING.sub("", match[0])), *match.span(), escape)
        return match["escaped"] or unescape(match["reference"] or "")

    return scan(content, 0, len(content), _INLINE, meaning, escape)


def _can_emphasise(mark: re.Match[str]) -> bool:
    content, (start, end) = mark.string, mark.span()
    before, after = content[start - 1 : start], content[end : end + 1]
    in_word = content[start] == "_" and before.isalnum() and after.isalnum()
    return bool((before + after).strip()) and not in_word


def _escape(content: str, start: int, end: int, new: str) -> str | None:
    before, after = content[start - 1 : start], content[end : end + 1]
    # Emphasis holds only while its marks touch the text, and breaks if nothing is left between them.
    if before in _MARKS and content[start : start + 1].isalnum() and not (new + after)[:1].isalnum():
        return None
    if after in _MARKS and content[end - 1 : end].isalnum() and not (before + new)[-1:].isalnum():
        return None
    row = re.split(r"[\r\n]", content[max(start - 80, 0) : start])[-1]
    if _BLOCK_MARK.match(row + new + after) and not _BLOCK_MARK.match(row + content[start : end + 1]):
        return None
    return _escaped(new)


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
