"""Reads the segments of the files that people have, and patches edits back into them."""

from termsteady.formats.file import File, read

__all__ = ["File", "read"]
