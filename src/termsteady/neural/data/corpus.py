"""Reads parallel corpora as a stream, so that their size does not matter."""

import bz2
import gzip
import hashlib
import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Any

from termsteady.errors import TermsteadyError
from termsteady.languages import language
from termsteady.neural.data import guofeng, toys
from termsteady.neural.data.lines import Line, joined
from termsteady.neural.settings import Packing, Recipe
from termsteady.packing import pack

_OPENERS: dict[str, Callable[..., Any]] = {"": open, ".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


class Corpus:
    """One named corpus. Without `packing`, only its source and target are read."""

    def __init__(self, recipe: Recipe, name: str, packing: Packing | None = None) -> None:
        self.recipe, self.name, self.packing = recipe, name, packing
        self.skipped = 0
        """The pairs so far that were left out because one side is empty."""
        unit = packing.unit if packing else None
        self._by_document = unit in ("paragraph", "document") or (
            unit == "sentence" and recipe.lattice.enabled
        )
        roles = ["source", "target"] if recipe.files.format != "toy" else []
        if recipe.files.format == "plain":
            roles += ["docs"] * self._by_document
            roles += ["drafts"] * bool(packing and recipe.task == "repair" and not recipe.makes_drafts)
        self.paths = {role: self._find(role) for role in roles}

    def digest(self) -> str:
        """Changes with the text, but not when the files are moved."""
        files = self.recipe.files
        digest = hashlib.sha256(f"{self.name} {files.format} {files.notes} {toys.VERSION}".encode())
        for path in self.paths.values():
            with _open(path, "") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
        return digest.hexdigest()

    def documents(self) -> Iterator[list[Line]]:
        """Where documents do not matter, each line is one."""
        if not self._by_document:
            yield from ([line] for line in self.lines())
            return
        languages = language(self.recipe.source_language), language(self.recipe.target_language)
        for _, lines in groupby(self.lines(), lambda line: line.document):
            if self.packing and self.packing.unit == "paragraph":
                runs = pack(lines, lambda line: len(line.source), self.packing.paragraph_characters)
                yield [joined(run, *languages) for run in runs]
            else:
                yield list(lines)

    def lines(self) -> Iterator[Line]:
        self.skipped, found = 0, False
        for line in self._unfiltered():
            if line.source and line.target:
                found = True
                yield line
            else:
                self.skipped += bool(line.source or line.target)
        if not found:
            raise TermsteadyError(
                f"{self.paths['source']} and {self.paths['target']} have no line with text on both sides. "
                "Check that they were saved completely."
            )

    def _unfiltered(self) -> Iterator[Line]:
        if self.recipe.files.format == "toy":
            return toys.lines(self.name)
        rows = _rows(list(self.paths.values()))
        if self.recipe.files.format == "guofeng":
            return guofeng.lines(rows, self.recipe, self.paths["source"], self.paths["target"])
        columns = (dict(zip(self.paths, row, strict=True)) for row in rows)
        return (Line(c.get("docs", ""), c["source"], c["target"], c.get("drafts", "")) for c in columns)

    def _find(self, role: str) -> Path:
        recipe = self.recipe
        template: str = getattr(recipe.files, role)
        name = template.format(corpus=self.name, source=recipe.source_language, target=recipe.target_language)
        path = Path(recipe.files.folder, name)
        for suffix in _OPENERS:
            if (found := Path(f"{path}{suffix}")).is_file():
                return found
        other = {
            "docs": " It has a document id for each line.",
            "drafts": " Or set drafts_from, drafts_engine or swaps.corpora.",
        }
        raise TermsteadyError(
            f"{path} does not exist, plain or compressed. Name the corpora's folder with --data, "
            f"or correct files.{role} in the recipe.{other.get(role, '')}"
        )


def _rows(paths: Sequence[Path]) -> Iterator[tuple[str, ...]]:
    for number, row in enumerate(zip_longest(*map(_read, paths))):
        if None in row:
            longer = next(path for path, line in zip(paths, row, strict=True) if line is not None)
            raise TermsteadyError(
                f"{paths[row.index(None)]} ends after line {number}, but {longer} goes on. "
                "The files of a corpus must match line for line."
            )
        yield row


def _read(path: Path) -> Iterator[str]:
    number = 0
    with _open(path, path.suffix) as stream:
        try:
            for number, line in enumerate(stream, 1):  # noqa: B007 (for the messages)
                yield line.decode("utf-8-sig").strip()
        except UnicodeDecodeError:
            raise TermsteadyError(
                f"{path}, line {number}: the text is not UTF-8. Convert the file."
            ) from None
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            raise TermsteadyError(
                f"{path} is damaged after line {number} ({error}). Fetch it again."
            ) from None


def _open(path: Path, suffix: str) -> Any:
    try:
        return _OPENERS.get(suffix, open)(path, "rb")
    except OSError as error:
        raise TermsteadyError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
