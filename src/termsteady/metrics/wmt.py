"""Test sets as WMT publishes them: XML since 2021, and SGML before."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from termsteady.errors import TermsteadyError

Role = Literal["src", "ref", "hyp"]
Key = tuple[str, str]
"""A segment's document id and its own."""

_ROLES: dict[str, Role] = {"srcset": "src", "refset": "ref", "tstset": "hyp"}
_ROOT = re.compile(r"<(dataset|mteval|srcset|refset|tstset)[\s>]", re.IGNORECASE)
# WMT's SGML leaves & and < bare in the text, so no parser reads it.
_SGML_TAG = re.compile(r"<(/?)(srcset|refset|tstset|doc|seg)((?:\s[^<>]*)?)>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_ESCAPES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'"}


@dataclass(frozen=True, slots=True)
class Version:
    """The source, or the work of one translator or system."""

    author: str
    language: str | None
    segments: dict[Key, str]


class _Row(NamedTuple):
    role: str
    author: str
    language: str
    key: Key
    text: str


def is_test_set(data: bytes) -> bool:
    head = data[:4096].replace(b"\0", b"").decode("ascii", "ignore")  # in any encoding
    return head.lstrip().startswith("<") and bool(_ROOT.search(head))


def read_versions(data: bytes, name: str, role: Role, encoding: str | None) -> list[Version]:
    """What the file has in that role. An SGML file has one, and serves in any: a reference can be scored."""
    from termsteady.formats.tree import decode_xml, parse_xml

    origin = decode_xml(data, name, encoding)
    root = _ROOT.search(origin.text)
    if root and root[1] == "dataset":
        rows = [
            _Row(
                side.name,
                side.get("system") or side.get("translator"),
                side.get("lang") or side.get("language"),
                (document.get("id"), segment.get("id") or str(number)),
                segment.text().strip(),
            )
            for document in parse_xml(origin).find("doc")
            for side in document.elements("src", "ref", "hyp")
            for number, segment in enumerate(side.find("seg"), 1)
        ]
    else:
        rows = list(_sgml_rows(origin.text, name))
        if len({row.role for row in rows}) == 1:
            rows = [row._replace(role=role) for row in rows]
    found: dict[tuple[str, str], dict[Key, str]] = defaultdict(dict)
    for row in (row for row in rows if row.role == role):
        if row.key in (segments := found[row.author, row.language]):
            raise TermsteadyError(f"{name} has {place(row.key)} twice. Give each its own id.")
        segments[row.key] = row.text
    if not found:
        wanted = {"src": "source", "ref": "reference", "hyp": "system output"}[role]
        raise TermsteadyError(f"{name} is a WMT test set with no {wanted} in it. Name the file that has one.")
    return [Version(author, language or None, segments) for (author, language), segments in found.items()]


def place(key: Key) -> str:
    return f"segment {key[1]} of document {key[0]!r}"


def _sgml_rows(text: str, name: str) -> Iterator[_Row]:
    outer: dict[str, str] = {}
    document: dict[str, str] = {}
    role, number = "hyp", 0
    tags = _SGML_TAG.finditer(text)
    for tag in (tag for tag in tags if not tag[1]):
        element = tag[2].lower()
        attributes = {key.lower(): "".join(values) for key, *values in _ATTRIBUTE.findall(tag[3])}
        if element in _ROLES:
            role, outer = _ROLES[element], attributes
        elif element == "doc":
            document, number = outer | attributes, 0
        else:
            words = ""
            if not tag[3].endswith("/"):
                end = next(tags, None)
                if not end or end[0].lower() != "</seg>":
                    line = text.count("\n", 0, tag.start()) + 1
                    raise TermsteadyError(f"{name}, line {line}: <seg> is not closed. Add </seg> after it.")
                words = " ".join(text[tag.end() : end.start()].split())
            number += 1
            language = document.get("srclang" if role == "src" else "trglang", "")
            yield _Row(
                role,
                document.get("refid") or document.get("sysid", ""),
                language if language != "any" else "",
                (document.get("docid", ""), attributes.get("id", str(number))),
                re.sub("|".join(_ESCAPES), lambda match: _ESCAPES[match[0]], words),
            )
