"""Reading and writing files, so that each fault is one clear message and no output is half written."""

import codecs
import math
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from termsteady.errors import TermsteadyError

LINE_END = re.compile(r"\r\n|\r|\n")
"""`str.splitlines` also splits at form feeds and U+2028, which would shift every later line."""

_Identity = tuple[int, int] | str
_UNICODE = ["utf_8", "utf_16", "utf_32"]
_OLDER = ["cp1252", "cp1251", "gb18030", "cp950", "cp932", "euc_jp", "cp949"]
_GARBLED = 0.2  # the library's own limit for a plausible reading
_TELLING_SIZE = 200  # bytes: in less, the best of several plausible readings is too often wrong
_ENCODING_ADVICE = (
    "Save it as UTF-8, or name its encoding with --encoding: for example gb18030 or big5 (Chinese), "
    "cp932 (Japanese), cp1252 (Western European), cp1251 (Russian) or utf-16-le."
)


@dataclass(frozen=True, slots=True, eq=False)
class Decoded:
    """The text of a file or an archive member, with the bytes that it came from."""

    name: str
    data: bytes
    text: str
    """Without the BOM, and with the line ends as they are in the file."""
    codec: str


def decode(data: bytes, name: str, encoding: str | None = None, declared: str | None = None) -> Decoded:
    """Reads Unicode, or else `encoding`, so that one `--encoding` serves a GBK source and a UTF-8 draft.

    `declared` is what the file's own header names. With neither, the text must be plainly in one of
    the common older encodings.
    """
    from charset_normalizer import from_bytes

    if declared and (not encoding or (data.isascii() and b"\0" not in data)):
        # A header that could be read as ASCII is not in UTF-16, whatever it says.
        encoding = "UTF-8" if declared.lower().startswith("utf") else declared
    candidates = [_codec(encoding, name)] if encoding else list(_OLDER)
    if not (encoding and data.isascii()):  # ASCII suits them all, and fixes are written in the winner.
        candidates += _UNICODE
    found = from_bytes(data, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False)
    matches = [m for m in found if m.encoding in _UNICODE] or [
        m for m in found if encoding or m.chaos < _GARBLED
    ]
    if not matches or (len(matches) > 1 and len(data) < _TELLING_SIZE and matches[0].encoding in _OLDER):
        raise _not_text(data, name, encoding or "UTF-8")
    match = matches[0]
    if "\0" in (text := str(match)):
        raise _not_text(data, name, match.encoding)
    return Decoded(name, data, text.removeprefix("\ufeff"), match.encoding)


def _codec(encoding: str, name: str) -> str:
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise TermsteadyError(f"{name}: {encoding!r} is not a known encoding. {_ENCODING_ADVICE}") from None
    return codecs.lookup(encoding).name.removesuffix("-sig")


def _not_text(data: bytes, name: str, encoding: str) -> TermsteadyError:
    if b"\0" in data:
        return TermsteadyError(
            f"{name} is a binary file, or damaged or unmarked UTF-16. Check its name and extension. "
            f"If it is text: {_ENCODING_ADVICE}"
        )
    line = len(LINE_END.findall(data.decode(encoding, "replace").partition("\ufffd")[0])) + 1
    return TermsteadyError(f"{name}, line {line}: the text is not valid {encoding}. {_ENCODING_ADVICE}")


def read_bytes(path: Path) -> bytes:
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        raise TermsteadyError(f"{path} does not exist. Check the name and the folder.") from None
    except IsADirectoryError:
        raise TermsteadyError(f"{path} is a folder. Name a file in it.") from None
    except OSError as error:
        raise TermsteadyError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from None
    if not data:
        raise empty_error(path)
    return data


def empty_error(path: Path) -> TermsteadyError:
    return TermsteadyError(f"{path} is empty: it holds no text. Check that it was saved completely.")


def read_text(path: Path, encoding: str | None = None) -> str:
    """The file's text, without a BOM and with its own line ends."""
    text = decode(read_bytes(path), str(path), encoding).text
    if not text.strip():
        raise empty_error(path)
    return text


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    text = read_text(path, encoding)
    return [text[start:end] for start, end in line_spans(text)]


def line_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each line starts and ends, without its line end. A final line end starts no new line."""
    start = 0
    for line_end in LINE_END.finditer(text):
        yield start, line_end.start()
        start = line_end.end()
    if start < len(text):
        yield start, len(text)


def write_atomically(path: Path, data: bytes) -> None:
    if path.is_char_device() or path.is_fifo():
        # Renaming over /dev/null or a pipe would replace it.
        with writing(path):
            path.write_bytes(data)
    else:
        _write_together({path: data})


def write_folder_atomically(folder: Path, contents: Mapping[Path, bytes]) -> None:
    """Writes all the files, named relative to `folder`, or none. Other files in the folder stay."""
    if folder.exists() and not folder.is_dir():
        raise TermsteadyError(f"{folder} is a file, but a folder is written to a folder. Pick another name.")
    folders = {folder / parent for name in contents for parent in name.parents}
    missing = sorted(path for path in folders if not path.is_dir())
    try:
        for path in missing:
            with writing(path):
                path.mkdir()
        _write_together({folder / name: data for name, data in contents.items()})
    except BaseException:
        for path in reversed(missing):
            with suppress(OSError):
                path.rmdir()
        raise


def _write_together(contents: Mapping[Path, bytes]) -> None:
    """Nothing takes its final name until everything is on the disk."""
    staged: dict[Path, Path] = {}
    try:
        for path, data in contents.items():
            if path.is_dir():
                raise TermsteadyError(f"{path} is a folder. Name the file to write.")
            with writing(path):
                target = path.resolve()  # Write through a symbolic link, as a shell does.
                draft = target.with_name(f".termsteady-{os.urandom(8).hex()}.tmp")
                with draft.open("xb") as stream:
                    staged[draft] = target
                    stream.write(data)
                    stream.flush()
                    os.fsync(stream.fileno())
                if target.exists():
                    shutil.copymode(target, draft)
        for draft, target in staged.items():
            with writing(target):
                draft.replace(target)
    finally:
        for draft in staged:
            draft.unlink(missing_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TermsteadyError(
            f"Cannot write {path}: {error.strerror}. Check the folder and its free space, or write elsewhere."
        ) from None


def refuse_overwrite(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Stops, before any long work, if an output would destroy an input or cannot be written."""
    inputs = list(inputs)
    folders = [path for path in inputs if os.path.isdir(path)]  # noqa: PTH112 (Path.is_dir can raise)
    taken = {_identity(path): f"the input {path}" for path in inputs}
    for folder in folders:
        taken |= {_identity(path): f"the input {path}" for path in folder.rglob("*")}
    written: dict[_Identity, Path] = {}
    for output in outputs:
        with writing(output):
            if output.is_char_device() or output.is_fifo():
                continue
            if clash := taken.get(_identity(output)):
                raise TermsteadyError(f"The output {output} would overwrite {clash}. Pick another name.")
            target = Path(os.path.realpath(output))
            for parent in target.parents:
                if clash := taken.get(_identity(parent)):
                    raise TermsteadyError(f"The output {output} lies in {clash}. Write it elsewhere.")
            # An output folder receives the names that an input folder holds.
            for folder in folders if target.is_dir() else ():
                for path in (output / member.relative_to(folder) for member in folder.rglob("*")):
                    if clash := taken.get(_identity(path)):
                        raise TermsteadyError(f"{path} would overwrite {clash}. Pick another output folder.")
            _require_writable(output, target)
        if other := written.get(_identity(output)):
            raise TermsteadyError(f"The outputs {other} and {output} are one file. Give each its own name.")
        written[_identity(output)] = output


def _identity(path: Path) -> _Identity:
    """Equal for two names of one file, through symbolic and hard links, whether or not it exists yet."""
    try:
        status = path.stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _require_writable(output: Path, target: Path) -> None:
    folder = target if target.is_dir() else target.parent
    if not folder.is_dir():
        raise TermsteadyError(f"Cannot write {output}: the folder {folder} does not exist. Create it first.")
    for path in (folder, target):
        if path.exists() and not os.access(path, os.W_OK):
            raise TermsteadyError(f"Cannot write {output}: {path} is read-only. Write it elsewhere.")
