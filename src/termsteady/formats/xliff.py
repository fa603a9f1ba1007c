"""XLIFF 1.0 to 2.x, with the flavours of Trados Studio (SDL) and memoQ."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from termsteady.errors import TermsteadyError
from termsteady.formats.inline import copy_into, inline_runs
from termsteady.formats.part import Blank, Copy, Input, Languages, Part, is_in_language
from termsteady.formats.runs import Patch, Run, has_prose, passage, text_of
from termsteady.formats.tree import Element, decode_xml, parse_xml

_NOTHING = Element("", {})
_UNTRANSLATED = ("new", "needs-translation")
_UNTRANSLATED_STATE = re.compile(rf"""(?<=\sstate=["'])(?:{"|".join(_UNTRANSLATED)})""")


class _Pair(NamedTuple):
    source: list[Run]
    target: list[Run]
    id: str
    final: bool
    parent: Element
    """What holds the <source> and the <target>."""
    marked: Element | None = None
    """The <mrk> of the source, in a segmented unit of XLIFF 1."""


def read(given: Input) -> Part:
    origin = decode_xml(given.data, str(given.path), given.encoding)
    root = parse_xml(origin)
    if root.name != "xliff":
        raise TermsteadyError(f"{given.path} is not XLIFF: it starts with <{root.tag}>. Check its extension.")
    files = _chosen_files(given, root)
    sources, passages = [], []
    blanks: dict[int, Blank] = {}
    for number, file in enumerate(files, 1):
        prefix = f"file {number}, " if len(files) > 1 else ""
        for unit, translate in _units(file, file.get("translate") != "no"):
            pairs = list(_pairs_2(unit) if unit.name == "unit" else _pairs_1(unit))
            for pair in pairs:
                if has_prose(pair.target) or (translate and has_prose(pair.source)):
                    place = f"{prefix}unit {unit.get('id')}" + f", segment {pair.id}" * (len(pairs) > 1)
                    source = passage(origin, pair.source, place)
                    sources.append(source.segment)
                    if translate and not pair.final and has_prose(pair.source) and _is_blank(pair):
                        copy = _copy(origin.text, pair)
                        content = pair.marked.inner if pair.marked else copy.source
                        blanks[len(sources) - 1] = Blank(source, content, copy)
                    passages.append(passage(origin, pair.target, place, locked=pair.final or not translate))
    holders, attribute = ([root], "trgLang") if root.get("srcLang") else (files, "target-language")
    ends = [
        holder.inner[0] - 1 for holder in holders if holder.children and attribute not in holder.attributes
    ]
    places = [(origin, Patch(end, end, f' {attribute}="{{}}"')) for end in ends]
    languages = _languages(root, files[0] if files else _NOTHING)
    return Part(passages, sources, languages, blanks=blanks, language_places=places)


def _is_blank(pair: _Pair) -> bool:
    """Many tools export a copy of the source as the target, and say so in its state."""
    is_copy = text_of(pair.source) == text_of(pair.target)
    return not has_prose(pair.target) or (
        is_copy and _child(pair.parent, "target").get("state") in _UNTRANSLATED
    )


def _copy(text: str, pair: _Pair) -> Copy:
    source, target = _child(pair.parent, "source"), _child(pair.parent, "target")
    if pair.marked:
        source = _child(pair.parent, "seg-source")
        if marks := {mark.get("mid"): mark for mark, _ in _marked(target)}:
            if pair.id in marks:
                return copy_into(text, pair.marked.inner, marks[pair.id])
            return Copy(pair.marked.outer, (target.inner[1], target.inner[1]))
    if target is not _NOTHING:
        copy = copy_into(text, source.inner, target)
        return copy._replace(before=_UNTRANSLATED_STATE.sub("needs-review-translation", copy.before))
    end = pair.parent.elements("source", "seg-source")[-1].outer[1]
    tag = source.tag.removesuffix(source.name) + "target"
    space = ' xml:space="preserve"' * (source.get("space") == "preserve")
    return Copy(source.inner, (end, end), f"<{tag}{space}>", f"</{tag}>")


def _languages(root: Element, file: Element) -> Languages:
    return (
        root.get("srcLang") or file.get("source-language") or None,
        root.get("trgLang")
        or file.get("target-language")
        or next(file.find("target"), _NOTHING).get("lang")
        or None,
    )


def _chosen_files(given: Input, root: Element) -> list[Element]:
    """XLIFF 1 may hold a <file> for each target language, and their terms must not be mixed."""
    files = root.elements("file")
    tags = {file.get("target-language").lower() for file in files} - {""}
    if len(tags) < 2:
        return files
    chosen = {tag for tag in tags if is_in_language(tag, given.languages[1] or "")}
    if len(chosen) != 1:
        raise TermsteadyError(
            f"{given.path} holds translations into {', '.join(sorted(tags))}. Choose one with --to."
        )
    return [file for file in files if file.get("target-language").lower() in chosen]


def _units(element: Element, translate: bool) -> Iterator[tuple[Element, bool]]:
    """Each unit, and whether it is to be translated, which it inherits from its groups."""
    for child in element.elements("body", "group", "bin-unit", "trans-unit", "unit"):
        own = {"yes": True, "no": False}.get(child.get("translate"), translate)
        if child.name in ("trans-unit", "unit"):
            yield child, own
        else:
            yield from _units(child, own)


def _child(element: Element, name: str) -> Element:
    return next(iter(element.elements(name)), _NOTHING)


def _pairs_2(unit: Element) -> Iterator[_Pair]:
    source_marks: dict[str, bool] = {}
    target_marks: dict[str, bool] = {}
    for number, child in enumerate(unit.elements("segment", "ignorable"), 1):
        source = list(inline_runs(_child(child, "source"), source_marks))
        target = list(inline_runs(_child(child, "target"), target_marks))
        if child.name == "segment":
            yield _Pair(source, target, child.get("id", str(number)), child.get("state") == "final", child)


def _pairs_1(unit: Element) -> Iterator[_Pair]:
    target = _child(unit, "target")
    final = (
        unit.get("approved") == "yes"
        or target.get("state") in ("final", "signed-off")
        or unit.get("locked") in ("locked", "true", "yes")  # memoQ
        or unit.get("status") == "Proofread"
    )
    final_ids = {
        definition.get("id")  # SDL
        for definition in _child(unit, "seg-defs").elements("seg")
        if definition.get("locked") == "true" or definition.get("conf") == "ApprovedSignOff"
    }
    sources = {mark.get("mid"): (mark, runs) for mark, runs in _marked(_child(unit, "seg-source"))}
    targets = {mark.get("mid"): runs for mark, runs in _marked(target)}
    if not sources or (not targets and has_prose(target.runs())) or not targets.keys() <= sources.keys():
        source = list(inline_runs(_child(unit, "source"), {}))
        yield _Pair(source, list(inline_runs(target, {})), "1", final or bool(final_ids), unit)
        return
    for mid, (mark, source) in sources.items():
        # SDL writes the id of a split segment as "2 a", and its mid as "2_x0020_a".
        locked = final or mid.replace("_x0020_", " ") in final_ids
        yield _Pair(source, targets.get(mid, []), mid, locked, unit, mark)


def _marked(element: Element, *, protected: bool = False) -> Iterator[tuple[Element, list[Run]]]:
    for child in element.elements("mrk", "g"):
        if child.get("mtype") == "seg":
            yield child, list(inline_runs(child, {}, protected=protected))
        else:
            yield from _marked(child, protected=protected or child.get("mtype") == "protected")
