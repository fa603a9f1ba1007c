"""Loads spaCy's English pipeline, and fetches it on first use: it is not on PyPI, so no extra can name it."""

import asyncio
import logging
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from termsteady.cache import cache_folder
from termsteady.errors import TermsteadyError
from termsteady.extras import from_extra

_log = logging.getLogger(__name__)

_MODEL, _VERSION = "en_core_web_sm", "3.8.0"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"  # of conda-forge's package


def load_tagger(model: str | None) -> Any:
    """`model` if given, or else the installed en_core_web_sm, or else the copy in the cache."""
    with from_extra("blonde", "BlonDe"):
        import spacy
    name = model or (_MODEL if find_spec(_MODEL) else _cached())
    try:
        tagger = spacy.load(name, exclude=["parser", "senter", "lemmatizer"])
    except (OSError, ValueError) as error:
        raise TermsteadyError(
            f"spaCy cannot load {name} ({str(error).partition('. ')[0]}). "
            "Give --spacy-model an installed English pipeline or its folder."
        ) from error
    if missing := {"tagger", "ner"}.difference(tagger.pipe_names):
        raise TermsteadyError(f"{name} has no {' and no '.join(sorted(missing))}. Use {_MODEL} for BlonDe.")
    return tagger


def _cached() -> Path:
    folder = cache_folder() / "taggers" / f"{_MODEL}-{_VERSION}"
    if folder.is_dir():
        return folder
    _log.warning(f"Downloading {_MODEL} {_VERSION} (13 MB) from conda-forge, once.")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix="partial-") as scratch:
            with ThreadPoolExecutor(1) as thread:  # a notebook's own thread already runs an event loop
                thread.submit(asyncio.run, _download(Path(scratch))).result()
            Path(scratch, "package", "site-packages", _MODEL, folder.name).rename(folder)
    except Exception as error:  # the client's errors share no base class
        if not folder.is_dir():  # otherwise another run finished the same work first
            reason = str(error).strip().partition("\n")[0]
            raise TermsteadyError(
                f"Could not download {_MODEL} into {folder.parent} ({reason}). "
                f"Run python -m spacy download {_MODEL}, or give --spacy-model a folder that holds it."
            ) from error
    return folder


async def _download(scratch: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    found = await Gateway(scratch / "index").query(
        ["conda-forge"], ["noarch"], [f"spacy-model-{_MODEL} =={_VERSION}"], recursive=False
    )
    digest = bytes.fromhex(_SHA256)
    urls = [record.url for records in found for record in records if record.sha256 == digest]
    if not urls:
        raise LookupError("conda-forge no longer lists that build")
    await download_and_extract(Client(), urls[0], scratch / "package", digest)
