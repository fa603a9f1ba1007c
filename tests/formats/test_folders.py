import errno
import os

import pytest

from termsteady.errors import TermsteadyError
from termsteady.formats import read


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()
    }


@pytest.mark.parametrize(
    "names",
    [
        ["ch1.txt", "ch1-2.txt", "Ch2.md", "ch10.txt"],
        ["v2/9.txt", "v2/10.txt", "v10/1.txt"],
        ["第一章.txt", "第二章.txt", "第九章.txt", "第十章.txt", "第二十一章.txt", "第一百零二章.txt"],
        ["book.2", "book.10"],
    ],
)
def test_files_come_in_natural_order(bench, tmp_path, names):
    for name in names:
        bench.save(f"in/{name}", "Text")
    assert [segment.place for segment in read(tmp_path / "in").segments] == [f"{n}, line 1" for n in names]


@pytest.fixture
def book(bench, tmp_path):
    for name, content in {
        "1.txt": "Mirra\nran",
        "sub/2.md": "*Mirra*",
        "cover.png": b"\0",
        ".DS_Store": b"\0",
    }.items():
        bench.save(f"in/{name}", content)
    return read(tmp_path / "in")


def test_a_folder_is_one_document_and_its_output_loses_no_other_file(bench, book, tmp_path):
    assert book.parts == [range(2), range(2, 3)]
    assert book.skipped == [tmp_path / "in/cover.png"]
    bench.save("out/notes.txt", "mine")
    bench.save("out/1.txt", "stale")
    book.write(bench.edits(book, "Mirra", "Mira"), tmp_path / "out")
    assert contents(tmp_path / "out") == {"1.txt": "Mira\nran", "sub/2.md": "*Mira*", "notes.txt": "mine"}


@pytest.mark.parametrize("exists", [False, True])
def test_a_disk_that_fills_at_the_second_file_leaves_no_partial_folder(
    bench, book, tmp_path, monkeypatch, exists
):
    if exists:
        bench.save("out/1.txt", "old")
    before = set(tmp_path.rglob("*"))
    room = [None]

    def fill(_):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fill)
    with pytest.raises(TermsteadyError, match="No space left"):
        book.write([], tmp_path / "out")
    assert set(tmp_path.rglob("*")) == before
    assert contents(tmp_path / "out") == ({"1.txt": "old"} if exists else {})


def test_a_folder_is_not_written_to_a_file(bench, book):
    with pytest.raises(TermsteadyError, match="is a file"):
        book.write([], bench.save("out.txt", "mine"))


def test_bilingual_files_join_but_do_not_mix_with_others(bench, tmp_path):
    for name in "ab":
        bench.save(f"in/{name}.po", f'msgid "{name}"\nmsgstr "x"')
    assert [(s.text, s.place) for s in read(tmp_path / "in").sources] == [
        ("a", "a.po, line 2"),
        ("b", "b.po, line 2"),
    ]
    bench.save("in/c.txt", "c")
    with pytest.raises(TermsteadyError, match="not one document"):
        read(tmp_path / "in")


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(TermsteadyError, match="holds no files"):
        read(tmp_path)
