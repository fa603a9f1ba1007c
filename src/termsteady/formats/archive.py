"""The zip archive that holds an EPUB book or a DOCX document."""

import copy
import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from termsteady.errors import TermsteadyError
from termsteady.files import Decoded
from termsteady.formats.part import Changes, Input
from termsteady.formats.patches import patched
from termsteady.formats.tree import Element, decode_xml, parse_xml

MAX_UNPACKED = 2 * 2**30
MAX_MARKUP = 128 * 2**20
"""Markup is parsed into objects many times its size, so it has a lower limit than pictures do."""
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


class Archive:
    def __init__(self, given: Input) -> None:
        self.path, self._encoding = given.path, given.encoding
        self._members: dict[Decoded, str] = {}
        self._markup_size = 0
        if given.data.startswith(_OLE_SIGNATURE):
            raise TermsteadyError(
                f"{self.path} has a password or is an old Word file. Save it as DOCX without a password."
            )
        with self._unpacking():
            self._zip = zipfile.ZipFile(io.BytesIO(given.data))
        # zipfile never unpacks more than a member's stated size, so these sizes can be trusted.
        self._limit(sum(info.file_size for info in self._zip.infolist()), MAX_UNPACKED, "its contents")
        self._names = {_stored_name(info).casefold(): info.filename for info in self._zip.infolist()}
        with self._unpacking():
            if damaged := self._zip.testzip():
                raise zipfile.BadZipFile(f"{damaged} is damaged")

    def __contains__(self, name: str) -> bool:
        return name.casefold() in self._names

    def parse(self, name: str) -> tuple[Decoded, Element]:
        origin = self.decoded(name)
        return origin, parse_xml(origin)

    def decoded(self, name: str) -> Decoded:
        if name not in self:
            raise TermsteadyError(
                f"{self.path} is incomplete: it lacks {name}. Check its extension, or export it again."
            )
        name = name if name in self._zip.NameToInfo else self._names[name.casefold()]
        self._markup_size += self._zip.getinfo(name).file_size
        self._limit(self._markup_size, MAX_MARKUP, "its text and markup")
        origin = decode_xml(self._zip.read(name), f"{self.path}, {name}", self._encoding)
        self._members[origin] = name
        return origin

    def pack(self, changes: Changes) -> bytes:
        """Members keep their order, dates and compression, which keeps an EPUB's `mimetype` valid."""
        changed = {self._members[origin]: patched(origin, patches) for origin, patches in changes.items()}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as packed:
            packed.comment = self._zip.comment
            for info in self._zip.infolist():
                renewed = copy.copy(info)
                renewed.filename = _stored_name(info)
                packed.writestr(renewed, changed.get(info.filename) or self._zip.read(info))
        return buffer.getvalue()

    def _limit(self, size: int, limit: int, what: str) -> None:
        if size > limit:
            raise TermsteadyError(
                f"{self.path}: {what} unpack to more than {limit // 2**20} MiB, the limit. "
                "If it is a real document, split it."
            )

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError) as error:
            raise TermsteadyError(
                f"{self.path} is a broken archive ({error}). Download or export it again."
            ) from None
        except RuntimeError:
            raise TermsteadyError(f"{self.path} has a password. Save a copy without one.") from None


def _stored_name(info: zipfile.ZipInfo) -> str:
    """Names in an EPUB are UTF-8 even where the archive does not flag them so."""
    if info.flag_bits & 0x800:
        return info.filename
    return info.filename.encode("cp437").decode(errors="replace")


def resolved(base: str, link: str) -> str:
    """The member that `link` names when it stands in the member `base`."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), unquote(link))).lstrip("/")
