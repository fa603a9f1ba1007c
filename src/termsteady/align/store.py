"""Keeps converted encoders on disk, so that only the first run needs the network."""

import hashlib
import re
import tempfile
from pathlib import Path

from termsteady.cache import cache_folder
from termsteady.errors import TermsteadyError

_LAYOUT = 2  # part of each folder's name: raise it when `convert` writes something else


def converted(model: str, layer: int) -> Path:
    """The folder of the converted model, which is downloaded and converted if this is its first use."""
    identity = [model, layer, _LAYOUT]
    if (source := Path(model)).is_dir():  # the user may train into the same folder again
        identity += [str(source.resolve()), *sorted(file.stat().st_mtime_ns for file in source.iterdir())]
    digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:12]
    name = re.sub(r"[^\w.-]", "-", source.name)
    folder = cache_folder() / "encoders" / f"{name}-layer{layer}-{digest}"
    if folder.is_dir():
        return folder

    from termsteady.align.convert import convert

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix="partial-") as scratch:
            (partial := Path(scratch, "encoder")).mkdir()
            convert(model, layer, partial)
            partial.rename(folder)
    except OSError as error:
        if not folder.is_dir():  # otherwise another run finished the same work first
            raise TermsteadyError(
                f"Could not store the converted encoder in {folder.parent} ({error.strerror}). "
                "Set TERMSTEADY_CACHE to a writable folder with free space."
            ) from error
    return folder
