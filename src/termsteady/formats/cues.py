"""SRT and WebVTT: a cue is a timing line and the text under it."""

import re
from collections.abc import Iterator
from html import unescape

from termsteady.errors import TermsteadyError
from termsteady.files import Decoded, line_spans
from termsteady.formats.part import Input, Part
from termsteady.formats.runs import BREAK_RUN, Patch, Run, escape_markup, fixed, passage, scan, without

TIME = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,9})?"
_TIMING = re.compile(rf"[\s\ufeff]*({TIME})\s*-+>\s*({TIME})(?!\S)")
_LIKE_TIMING = re.compile(r"\s*-?\d+[:：]\d+(?:[:：]\s?\d+[.,，:]\s?\d+\s*[-–—→>]|.{0,20}-->)")
_NUMBER = re.compile(r"[\s\ufeff]*\d+\s*")
_SRT_SYNTAX = re.compile(
    r"</?(?:[bius]|font|br)(?:\s[^<>\r\n]*|/)?>|\{(?:\\|[a-z]:)[^{}\r\n]*\}|\\(?-i:[Nh])", re.I
)
_VTT_SYNTAX = re.compile(r"<ruby\b[^<>]*>(?:[^<]++|<(?!/?ruby\b))*+(?:</ruby>)?|<(?=\S)[^<>]*>|&#?\w{1,32};")
_VTT_READING = re.compile(r"<rt\b[^<>]*>[^<]*|<[^<>]*>")


def read(given: Input) -> Part:
    origin = given.decoded()
    is_vtt = origin.text.lstrip().startswith("WEBVTT") or given.path.suffix.lower() == ".vtt"
    syntax = (
        (_VTT_SYNTAX, _vtt_meaning, escape_markup) if is_vtt else (_SRT_SYNTAX, _srt_meaning, _srt_escape)
    )
    passages = [
        passage(origin, scan(origin.text, start, end, *syntax), f"cue {number}, line {line}", time=time)
        for number, (line, time, start, end) in enumerate(_cues(origin, is_vtt), 1)
    ]
    if not passages and origin.text.strip():
        raise TermsteadyError(
            f"{given.path} holds no cues: no line has times around a -->. Check its extension."
        )
    return Part(passages)


def seconds(time: str) -> float:
    fields = reversed(time.replace(",", ".").split(":"))
    return round(sum(float(field) * unit for field, unit in zip(fields, (1, 60, 3600), strict=False)), 3)


def _cues(origin: Decoded, is_vtt: bool) -> Iterator[tuple[int, tuple[float, float], int, int]]:
    """Each cue's line number, its times, and where its text starts and ends."""
    text, lines = origin.text, list(line_spans(origin.text))
    timings = {}
    for index, line in enumerate(lines):
        if timing := _TIMING.match(text, *line):
            timings[index] = seconds(timing[1]), seconds(timing[2])
        elif _LIKE_TIMING.match(text, *line):
            mark = "." if is_vtt else ","
            raise TermsteadyError(
                f"{origin.name}, line {index + 1}: cannot read the cue's times. "
                f"Write them as 00:01:02{mark}000 --> 00:01:04{mark}000."
            )
    for index, stop in zip(timings, [*list(timings)[1:], len(lines)], strict=False):
        body = lines[index + 1 : stop]
        if is_vtt:
            # Notes and the next cue's name follow the first empty line. SRT has neither, so there text
            # after a stray empty line still belongs to the cue.
            body = body[: next((count for count, (start, end) in enumerate(body) if start == end), None)]
        if stop < len(lines) and body[-1:] == [lines[stop - 1]] and _NUMBER.fullmatch(text, *body[-1]):
            body.pop()
        yield index + 1, timings[index], *((body[0][0], body[-1][1]) if body else (0, 0))


def _srt_meaning(match: re.Match[str]) -> str | Run:
    if match[0] == "\\N" or match[0].lower().startswith("<br"):
        return BREAK_RUN
    return "\xa0" if match[0] == "\\h" else ""


def _srt_escape(patch: Patch) -> str | None:
    # SRT has no escapes, and players take these for markup.
    return without("<>{}\\", patch)


def _vtt_meaning(match: re.Match[str]) -> str | Run:
    if match[0].startswith("<ruby"):
        return fixed(unescape(_VTT_READING.sub("", match[0])), *match.span(), escape_markup)
    return "" if match[0].startswith("<") else unescape(match[0])
