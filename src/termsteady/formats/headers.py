"""What a file says of its own language and encoding, which a translation changes."""

import codecs
import re

from termsteady.files import Decoded
from termsteady.formats.runs import Patch

_HEAD = 4096  # characters, as far as browsers look
_ROOT_TAG = re.compile(r"<(?:html|body|ncx)\s[^<>]*>", re.IGNORECASE)
_LANGUAGE = re.compile(r"""[\s:]lang\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_ENCODING = re.compile(
    r"""(?:^<\?xml[^>]*encoding|<meta[^<>]*charset|^"Content-Type:[^"]*charset)\s*=\s*["']?(?!utf-?8)([\w.-]+)""",
    re.IGNORECASE | re.MULTILINE,
)


def page_language(origin: Decoded) -> list[tuple[Decoded, Patch]]:
    """Readers pick fonts, hyphenation and a voice by it."""
    tags = _ROOT_TAG.finditer(origin.text)
    found = (match for tag in tags for match in _LANGUAGE.finditer(origin.text, *tag.span()))
    return [(origin, Patch(*match.span(1), "{}")) for match in found]


def in_unicode(origin: Decoded, patches: list[Patch]) -> tuple[Decoded, list[Patch]]:
    """The file as UTF-8, unless it is Unicode already: an older encoding serves only a few languages."""
    codec = codecs.lookup(origin.codec).name
    if codec.startswith(("utf-16", "utf-32")):
        return origin, patches
    if not codec.startswith("utf-8"):
        origin = Decoded(origin.name, origin.text.encode(), origin.text, "utf-8")
    declared = [
        Patch(*match.span(1), "UTF-8")
        for match in _ENCODING.finditer(origin.text, 0, _HEAD)
        if not any(patch.start <= match.start(1) < patch.end for patch in patches)  # merely quoted in prose
    ]
    return origin, [*patches, *declared]
