"""Spanish."""

import re
from typing import ClassVar

from termsteady.languages.european import European


class Spanish(European):
    liaisons: ClassVar = {"y ": "e "}

    def starts_with_vowel(self, text: str) -> bool:
        """Only the sound of i changes "y"."""
        return bool(re.match(r"h?[ií](?![aeo])", text.lower()))
