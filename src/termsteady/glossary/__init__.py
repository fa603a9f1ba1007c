"""Glossaries: where a user's decisions live, so that they carry from chapter to chapter."""

from termsteady.glossary.entry import Entry
from termsteady.glossary.file import read, require_savable, save

__all__ = ["Entry", "read", "require_savable", "save"]
