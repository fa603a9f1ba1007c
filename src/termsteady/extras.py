"""Says which extra to install when an import fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from termsteady.errors import TermsteadyError


@contextmanager
def from_extra(extra: str, purpose: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise TermsteadyError(
            f"{purpose} needs {error.name}, which comes with the extra '{extra}'. "
            f"Run pip install '.[{extra}]' in termsteady's folder."
        ) from error
