"""Reads the segments of the files that people have, and patches edits or translations back into them."""

from termsteady.formats.file import File, read
from termsteady.formats.slots import Original, Replacement

__all__ = ["File", "Original", "Replacement", "read"]
