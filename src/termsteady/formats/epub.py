"""EPUB 2 and 3: the chapters in reading order, then the tables of contents, which repeat their titles."""

import posixpath

from termsteady.errors import TermsteadyError
from termsteady.formats.archive import Archive, resolved
from termsteady.formats.headers import page_language
from termsteady.formats.html import html_passages, parse_html
from termsteady.formats.part import Input, Part
from termsteady.formats.runs import Passage, Patch, has_prose, passage
from termsteady.formats.tree import Element

_XHTML, _HTML, _NCX = "application/xhtml+xml", "text/html", "application/x-dtbncx+xml"
_ENCRYPTION = "META-INF/encryption.xml"


def read(given: Input) -> Part:
    archive = Archive(given)
    _, container = archive.parse("META-INF/container.xml")
    name = next(container.find("rootfile"), Element("", {})).get("full-path", "a package file")
    origin, package = archive.parse(name)
    declared = [element for element in package.find("language") if element.text()]
    places = [(origin, Patch(*element.inner, "{}")) for element in declared[:1]]
    members = _members(archive, name, package)
    _refuse_drm(archive, members)
    passages: list[Passage] = []
    for member, media_type in members.items():
        prefix = f"{posixpath.basename(member)}, "
        if media_type == _HTML:
            origin = archive.decoded(member)
            root = parse_html(origin.text, origin.name)
        else:
            origin, root = archive.parse(member)
        places += page_language(origin)
        if media_type == _NCX:
            labels = [list(label.runs()) for nav in root.find("navMap") for label in nav.find("text")]
            numbered = enumerate(filter(has_prose, labels), 1)
            passages += [passage(origin, runs, f"{prefix}entry {number}") for number, runs in numbered]
        else:
            # A chapter's <title> is not shown to the reader.
            passages += html_passages(origin, next(root.find("body"), root), prefix)
    return Part(passages, pack=archive.pack, language_places=places)


def _members(archive: Archive, name: str, package: Element) -> dict[str, str]:
    """The members that hold text, with their media types."""
    manifest = {item.get("id"): item for item in package.find("item")}
    spine = [reference.get("idref") for reference in package.find("itemref")]
    if unknown := [idref for idref in spine if idref not in manifest]:
        raise TermsteadyError(
            f"{archive.path}, {name}: the manifest lacks {unknown[0]!r}. Export the book again."
        )
    chapters = {resolved(name, manifest[i].get("href")): manifest[i].get("media-type") for i in spine}
    listed = {resolved(name, item.get("href")): item.get("media-type") for item in manifest.values()}
    # Readers put up with a missing file outside the spine.
    members = chapters | {member: media_type for member, media_type in listed.items() if member in archive}
    return {member: kind for member, kind in members.items() if kind in (_XHTML, _HTML, _NCX)}


def _refuse_drm(archive: Archive, members: dict[str, str]) -> None:
    """Books without DRM list their obfuscated fonts as encrypted too, so only text counts."""
    if _ENCRYPTION in archive:
        for reference in archive.parse(_ENCRYPTION)[1].find("CipherReference"):
            if (member := resolved("", reference.get("URI"))) in members:
                raise TermsteadyError(
                    f"{archive.path} is protected by DRM: {member} is encrypted. Use a copy without DRM."
                )
