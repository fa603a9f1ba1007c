"""The inline elements of XLIFF and TMX, which share most of their names."""

from collections.abc import Iterator

from termsteady.formats.part import Copy
from termsteady.formats.runs import Run, frozen
from termsteady.formats.tree import Element

# Halves of paired formatting may stand inside a word. A lone code stands for something of its own.
_FORMATTING = {"bpt", "ept", "bx", "ex", "it", "sc", "ec"}
_PLACEHOLDERS = {"x", "ph", "ut", "cp"}


def inline_runs(element: Element, marks: dict[str, bool], *, protected: bool = False) -> Iterator[Run]:
    """`marks` holds XLIFF 2's open <sm> markers, which reach across segments, and whether each protects."""
    for child in element.children:
        if isinstance(child, Run):
            yield from frozen([child]) if protected or next(reversed(marks.values()), False) else [child]
        elif child.name in _PLACEHOLDERS:
            yield child.opaque()
        elif child.name == "sm" and child.get("translate"):
            marks[child.get("id")] = child.get("translate") == "no"
        elif child.name == "em":
            marks.pop(child.get("startRef"), None)
        elif child.name not in _FORMATTING and not _is_deleted(child):
            protects = child.get("translate") == "no" or child.get("mtype") == "protected"
            yield from inline_runs(child, marks, protected=protected or protects)


def copy_into(text: str, source: tuple[int, int], target: Element) -> Copy:
    """Replaces the content of `target`, which may be written as `<target/>`."""
    start_tag = text[target.outer[0] : target.inner[0]].removesuffix(">").removesuffix("/")
    return Copy(source, target.outer, f"{start_tag}>", f"</{target.tag}>")


def _is_deleted(element: Element) -> bool:
    """A tracked deletion in Trados Studio or memoQ."""
    return element.get("mtype") == "x-sdl-deleted" or element.get("tctype") == "del"
