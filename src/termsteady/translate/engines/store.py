"""Downloads a pretrained translator, converts it to int8 for CTranslate2, and keeps the result."""

import hashlib
import json
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download

from termsteady.cache import cache_folder
from termsteady.errors import TermsteadyError
from termsteady.extras import from_extra
from termsteady.files import writing
from termsteady.translate.engines.families import MODEL_TYPES

SETTINGS = "settings.json"
_LAYOUT = 1  # part of each folder's name: raise it when `_convert` writes something else
_TOKENIZERS = ("*.spm", "*.model", "tokenizer.json")
_ADVICE = "Give --engine a Marian, NLLB, M2M100 or T5 model, or the base URL of a server."


def fingerprint(folder: Path) -> str:
    """Changes when a model is trained into the same folder again."""
    files = sorted((file.name, file.stat().st_mtime_ns) for file in folder.iterdir() if file.is_file())
    return repr([str(folder.resolve()), files])


def is_trained(folder: Path) -> bool:
    """Whether `termsteady train` wrote it."""
    try:
        return b'"termsteady-model"' in (folder / "config.json").read_bytes()
    except OSError:
        return False


def converted(model: str) -> Path:
    """Only a model's first use needs the network, torch and transformers."""
    identity = fingerprint(Path(model)) if Path(model).is_dir() else model
    digest = hashlib.sha256(f"{identity} {_LAYOUT}".encode()).hexdigest()[:12]
    name = re.sub(r"[^\w.-]", "-", Path(model).name)
    folder = cache_folder() / "translators" / f"{name}-{digest}"
    if not folder.is_dir():
        with writing(folder):
            folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder.parent, prefix="partial-") as scratch:
                _convert(model, partial := Path(scratch, "translator"))
                if not folder.is_dir():  # another run may have finished the same work first
                    partial.rename(folder)
    return folder


def _convert(model: str, output: Path) -> None:
    source = _fetch(model, "*.json", "*.spm", "*.model")
    try:
        settings = {}
        for file in filter(Path.exists, (source / "tokenizer_config.json", source / "config.json")):
            settings.update(json.loads(file.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise TermsteadyError(f"{file} cannot be read ({error}). Download the model again.") from None
    if is_trained(source):
        raise TermsteadyError(f"{model} was written by `train`. From Python, pass it as a TrainedModel.")
    if (kind := settings.get("model_type")) not in MODEL_TYPES:
        found = f"is a model of the type {kind}" if kind else "has no config.json that names a model type"
        raise TermsteadyError(f"{model} {found}. {_ADVICE}")
    with from_extra("translate", f"Converting {model}"):
        import torch  # noqa: F401 (the converter gives no sign that it is missing)
        import transformers
        from ctranslate2.converters import TransformersConverter

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_tokenizer(self, *arguments: Any, **options: Any) -> Any:
            tokenizer = super().load_tokenizer(*arguments, **options)
            # transformers 5 leaves M2M100's language tokens out of the vocabulary that the converter reads.
            tokenizer.add_tokens(list(getattr(tokenizer, "lang_token_to_id", ())))
            return tokenizer

    if not any(_fetch(model, "model*.safetensors").glob("*.safetensors")):
        _fetch(model, "pytorch_model*.bin")
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    try:
        Converter(str(source)).convert(str(output), quantization="int8")
    except Exception as error:  # its libraries share no base class
        raise TermsteadyError(f"{model} cannot be converted ({_first_line(error)}). {_ADVICE}") from error
    for pattern in _TOKENIZERS:
        for file in source.glob(pattern):
            shutil.copyfile(file, output / file.name)
    (output / SETTINGS).write_text(json.dumps(settings))


def _fetch(model: str, *patterns: str) -> Path:
    if Path(model).is_dir():
        return Path(model)
    try:
        return Path(snapshot_download(model, allow_patterns=list(patterns)))
    except Exception as error:  # the hub's client and its HTTP library share no base class
        raise TermsteadyError(
            f"{model} is not a folder, and could not be downloaded ({_first_line(error)}). "
            f"Check the name and the network. {_ADVICE}"
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
