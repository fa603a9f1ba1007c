"""All that differs by language: words, stems, function words, sounds and the grammar of an edit."""

import functools
import importlib
import re

from termsteady.errors import TermsteadyError
from termsteady.languages.base import Language, Word

__all__ = ["Language", "Word", "language"]

_SPECIFIC = {
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "ja": "Japanese",
    "ru": "Russian",
    "zh": "Chinese",
}


def language(tag: str) -> Language:
    """The rules for an ISO 639-1 code. Letter case, region and script ("zh-TW", "pt_BR") do not matter."""
    match = re.fullmatch(r"([a-z]{2})([-_][a-z0-9]+)*", tag.strip().lower())
    if not match:
        raise TermsteadyError(
            f"{tag!r} is not a language code. Give two letters of ISO 639-1, such as zh or en."
        )
    if meant := {"jp": "ja", "cn": "zh"}.get(match[1]):
        raise TermsteadyError(f"{tag!r} is a country's code. The code of {_SPECIFIC[meant]} is {meant}.")
    return _language(match[1])


@functools.cache
def _language(code: str) -> Language:
    if name := _SPECIFIC.get(code):  # imported late: each brings its own dictionary
        specific: Language = getattr(importlib.import_module(f"{__name__}.{name.lower()}"), name)(code)
        return specific
    return Language(code)
