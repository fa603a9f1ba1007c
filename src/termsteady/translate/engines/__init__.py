"""The engines that come with termsteady, and which of them a name stands for."""

from termsteady.errors import TermsteadyError
from termsteady.translate.engine import Engine
from termsteady.translate.options import TranslateOptions

Tags = tuple[str, str]
"""The source's and the target's language tags, with any region or script."""


def open_engine(name: str | None, tags: Tags, options: TranslateOptions) -> Engine:
    """`name` is a server's base URL, or a Hugging Face name or folder. None stands for OPUS-MT."""
    if name and "://" in name:
        from termsteady.translate.engines.server import Server

        return Server(name, tags, options)
    if options.engine_model:
        raise TermsteadyError(
            "--engine-model names a model on a server. Give --engine that server's base URL, "
            "starting with http:// or https://."
        )
    from termsteady.translate.engines.pretrained import Pretrained

    return Pretrained(name, tags, options)
