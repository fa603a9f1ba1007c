"""The test sets, and the training corpora as the small recipes expect them."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

from termsteady.errors import TermsteadyError
from termsteady.files import write_folder_atomically
from termsteady.languages import language
from termsteady.languages.sentences import sentences
from termsteady.neural.data.corpus import Corpus
from termsteady.neural.data.lines import Line
from termsteady.neural.settings import Files, Packing, Recipe, Stage

Documents = list[list[Line]]


class TestSet(NamedTuple):
    name: str
    system: str = ""
    """Whose output is the draft."""
    documents: int | None = None
    """How many of its first documents are used. Aligning for LTCR is slow."""

    @property
    def languages(self) -> tuple[str, str]:
        return self.name[-5:-3], self.name[-2:]

    def read(self, data: Path) -> Documents:
        return list(islice(_read(data / "eval", self.name, self.system), self.documents))


NEWS = TestSet("news.zh-en", "Llama3.1-8B-sentence")
REPORTS = TestSet("reports.zh-en", "MADLAD", 10)
PDC = TestSet("pdc.zh-en", "planted", 30)
FICTION = TestSet("fiction.en-zh", "NVIDIA-NeMo")
TALKS = TestSet("talks.zh-en")
TEST_SETS = NEWS, REPORTS, PDC, FICTION, TALKS

# Each corpus: the sets that it is made of, and every how many documents one is kept for validation.
CORPORA = {"news": (("pdc-sample.zh-en", "wmt-news-docs.zh-en"), 30), "talks": (("ted.zh-en",), 200)}

_RUN, _SHORTEST = 10, 5  # words. A shorter line, such as "Thank you", recurs by chance


def lay_out(data: Path, folder: Path) -> str:
    """Writes the corpora, less the lines that overlap a test set, and returns a table of their sizes."""
    tested = {
        run
        for test in TEST_SETS
        for lines in test.read(data)
        for line in lines
        for run in _runs(line.target if test.languages[1] == "en" else line.source)
    }
    files, rows = {}, []
    for corpus, (names, every) in CORPORA.items():
        documents = [lines for name in names for lines in _read(data / "train", name)]
        if corpus == "talks":
            documents = [[part for line in lines for part in _sentences(line)] for lines in documents]
        for name, held_out in ((corpus, False), (f"{corpus}-dev", True)):
            numbered = [(n, lines) for n, lines in enumerate(documents) if (n % every == 0) == held_out]
            found = [line._replace(document=str(n)) for n, lines in numbered for line in lines]
            kept = [line for line in found if tested.isdisjoint(_runs(line.target))]
            for column, suffix in enumerate(("docs", "zh", "en")):
                files[Path(f"{name}.{suffix}")] = "".join(f"{line[column]}\n" for line in kept).encode()
            words = sum(len(line.target.split()) for line in kept)
            rows.append((name, len(numbered), len(kept), words, len(found) - len(kept)))
    folder.mkdir(parents=True, exist_ok=True)
    write_folder_atomically(folder, files)
    headers = "Corpus", "Documents", "Lines", "English words", "Lines left out for overlap"
    return str(tabulate(rows, headers, "pipe", intfmt=","))


def _read(folder: Path, name: str, system: str = "") -> Iterator[list[Line]]:
    if not (folder / name).is_dir():
        raise TermsteadyError(f"There is no folder {folder / name}. docs/reproduction.md describes DATA.")
    files = Files(
        folder=str(folder / name),
        source="source.txt",
        target="ref.A.txt",
        docs="docs.txt",
        drafts=f"systems/{system}.txt",
    )
    source, target = TestSet(name).languages
    recipe = Recipe(
        source_language=source,
        target_language=target,
        task="repair" if system else "translate",
        files=files,
        stages={"read": Stage(train=[name], valid=[name])},
    )
    return Corpus(recipe, name, Packing(unit="document")).documents()


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    """Every run of ten words, or a shorter line whole."""
    words = tuple(re.findall(r"\w+", text.lower()))
    if len(words) >= _SHORTEST:
        yield from (words[start : start + _RUN] for start in range(max(1, len(words) - _RUN + 1)))


def _sentences(line: Line) -> list[Line]:
    """A line of the talks has several sentences. It is split if both sides have equally many."""
    sources, targets = sentences(line.source, language("zh")), sentences(line.target, language("en"))
    if len(sources) != len(targets):
        return [line]
    return [Line(line.document, *pair) for pair in zip(sources, targets, strict=True)]
