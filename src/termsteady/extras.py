"""Says which extra to install, before an import fails halfway through a job."""

import importlib.util

from termsteady.errors import TermsteadyError

_MODULES = {
    "blonde": ("spacy", "rattler"),
    "train": ("torch", "sentencepiece", "sacremoses", "pydantic", "tensorboard", "filelock"),
}


def require_extra(extra: str, use: str) -> None:
    if missing := [name for name in _MODULES[extra] if not importlib.util.find_spec(name)]:
        raise TermsteadyError(
            f"{use} needs the extra `{extra}`, but {missing[0]} is not installed. "
            f"In termsteady's folder, run: pip install '.[{extra}]'"
        )
