"""DOCX: the body's paragraphs, then footnotes, endnotes, headers and footers."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from termsteady.errors import TermsteadyError
from termsteady.files import Decoded
from termsteady.formats.archive import Archive, resolved
from termsteady.formats.part import Changes, Input, Part
from termsteady.formats.runs import (
    OPAQUE_RUN,
    Kind,
    Patch,
    Run,
    escape_markup,
    fixed,
    frozen,
    has_prose,
    passage,
)
from termsteady.formats.tree import Element

_STORIES = ("footnotes", "endnotes", "header", "footer")
# Properties, tracked deletions, ruby readings, and the copy of a text box that only Word 2007 shows.
_UNSEEN = {"pPr", "rPr", "sdtPr", "del", "moveFrom", "rt", "Fallback"}
_OPAQUE = {"footnoteReference", "endnoteReference", "sym", "symEx", "oMath", "oMathPara"}
_DRAWINGS = {"drawing", "pict", "object"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_CODE_STYLE = re.compile(r"(?:Source|HTML)?Code(?:Char|Block)?|Verbatim(?:Char)?|HTMLPreformatted")


def read(given: Input) -> Part:
    archive = Archive(given)
    main = next(_related(archive, "", "officeDocument"), "word/document.xml")
    members = dict.fromkeys([main, *(name for story in _STORIES for name in _related(archive, main, story))])
    passages = []
    for member in members:
        origin, root = archive.parse(member)
        if member == main and root.name != "document":
            raise TermsteadyError(f"{given.path} is not a Word document. Check its extension.")
        found: list[list[Run]] = [[]]
        _collect(root, found)
        prefix = "" if member == main else f"{posixpath.basename(member).removesuffix('.xml')}, "
        numbered = enumerate(filter(has_prose, found), 1)
        passages += [passage(origin, runs, f"{prefix}paragraph {number}") for number, runs in numbered]

    def pack(changes: Changes) -> bytes:
        return archive.pack(
            {origin: [*own, *_keeping_spaces(origin, own)] for origin, own in changes.items()}
        )

    return Part(passages, pack=pack)


def _related(archive: Archive, member: str, relation: str) -> Iterator[str]:
    folder, name = posixpath.split(member)
    if (relations := posixpath.join(folder, "_rels", f"{name}.rels")) in archive:
        for link in archive.parse(relations)[1].elements():
            if link.get("Type").endswith(f"/{relation}"):
                yield resolved(member, link.get("Target"))


def _collect(element: Element, found: list[list[Run]], *, ruby: bool = False) -> list[list[Run]]:
    """Adds text to the last of `found`. Returns the paragraphs of text boxes, which follow their anchor's."""
    boxes: list[list[Run]] = []
    for child in element.elements():
        name = child.name
        if name in _UNSEEN:
            continue
        if name == "t":
            found[-1] += frozen(child.runs()) if ruby else child.runs()
        elif name in _CHARACTERS:
            run = fixed(_CHARACTERS[name])
            found[-1].append(run if run.text.isspace() or ruby else _replaced_whole(run, child))
        elif name in ("br", "cr"):
            found.append([])
        elif name in _OPAQUE or (name in ("p", "r") and _is_code(child)):
            found[-1].append(OPAQUE_RUN)
        elif name in _DRAWINGS:
            found[-1].append(OPAQUE_RUN)
            for box in child.find("txbxContent"):
                boxes.append([])
                _collect(box, boxes)
        else:
            runs, first = found[-1], len(found[-1])
            boxes += _collect(child, found, ruby=ruby or name == "ruby")
            if name == "ruby":
                runs[first:] = [_replaced_whole(run, child) for run in runs[first:]]
        if name == "p":
            found += [*boxes, []]
            boxes = []
    return boxes


def _replaced_whole(run: Run, element: Element) -> Run:
    """A translation puts a text element in the place of `element`."""
    tag = element.tag.removesuffix(element.name) + "t"

    def escape(patch: Patch) -> str:
        return f'<{tag} xml:space="preserve">{escape_markup(patch)}</{tag}>'

    return run if run.kind is Kind.BREAK else fixed(run.text, *element.outer, escape)


def _is_code(element: Element) -> bool:
    styles = (s for own in element.elements("pPr", "rPr") for s in own.elements("pStyle", "rStyle"))
    return any(_CODE_STYLE.fullmatch(style.get("val")) for style in styles)


def _keeping_spaces(origin: Decoded, patches: list[Patch]) -> Iterator[Patch]:
    """Word drops white space at the ends of a text element, unless its tag says to keep it."""
    text = origin.text
    by_tag: dict[int, list[Patch]] = defaultdict(list)
    tag = searched = 0
    for patch in sorted(patches):
        tag, searched = max(tag, text.rfind("<", searched, patch.start)), patch.start
        by_tag[tag].append(patch)
    for tag, own in by_tag.items():
        start, end = text.index(">", tag) + 1, text.index("<", own[-1].end)
        kept = zip([start, *(patch.end for patch in own)], [*own, Patch(end, end, "")], strict=True)
        content = "".join(text[position : patch.start] + patch.text for position, patch in kept)
        if content != content.strip(" \t") and re.fullmatch(r"<(\w+:)?t\s*>", text[tag:start]):
            yield Patch(start - 1, start - 1, ' xml:space="preserve"')
