"""ASS and SSA: the text of each Dialogue line, in the file's order."""

import re

from termsteady.errors import TermsteadyError
from termsteady.files import line_spans
from termsteady.formats.cues import TIME, seconds
from termsteady.formats.part import Input, Part
from termsteady.formats.runs import BREAK_RUN, OPAQUE_RUN, Passage, Patch, Run, passage, scan, without

_DEFAULT_FIELDS = [
    "layer",
    "start",
    "end",
    "style",
    "name",
    "marginl",
    "marginr",
    "marginv",
    "effect",
    "text",
]
# After \p1 and until \p0, the text is a drawing's coordinates.
_SYNTAX = re.compile(
    r"(?P<drawing>\{(?=[^{}]*\\p[1-9])[^{}]*\}(?:[^{]++|\{(?![^{}]*\\p0))*+)|\{[^{}]*\}|\\[Nnh]"
)


def read(given: Input) -> Part:
    origin = given.decoded()
    passages: list[Passage] = []
    fields, in_events = _DEFAULT_FIELDS, False
    for number, (start, end) in enumerate(line_spans(origin.text), 1):
        key, _, value = origin.text[start:end].partition(":")
        key = key.strip().lower()
        if key.startswith("["):
            in_events = key == "[events]"
        elif key == "format" and in_events:
            fields = [name.strip().lower() for name in value.split(",")]
        elif key == "dialogue":
            event = dict(zip(fields, value.split(",", len(fields) - 1), strict=False))
            begins, ends = event.get("start", "").strip(), event.get("end", "").strip()
            if list(event)[-1] != "text" or not (re.fullmatch(TIME, begins) and re.fullmatch(TIME, ends)):
                raise TermsteadyError(
                    f"{given.path}, line {number}: this Dialogue does not have the fields "
                    f"{', '.join(fields)}, with times such as 0:01:02.00. Correct it there."
                )
            runs = scan(origin.text, end - len(event["text"]), end, _SYNTAX, _meaning, _escape)
            place = f"cue {len(passages) + 1}, line {number}"
            passages.append(passage(origin, runs, place, time=(seconds(begins), seconds(ends))))
    if not passages and origin.text.strip():
        raise TermsteadyError(f"{given.path} holds no cues: it has no Dialogue line. Check its extension.")
    return Part(passages)


def _meaning(match: re.Match[str]) -> str | Run:
    if match["drawing"]:
        return OPAQUE_RUN
    return BREAK_RUN if match[0] in ("\\N", "\\n") else "\xa0" if match[0] == "\\h" else ""


def _escape(patch: Patch) -> str | None:
    # Renderers do not agree on an escape for these.
    return without("{}\\", patch)
