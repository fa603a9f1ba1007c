import errno
import os
from pathlib import Path

import pytest

from termsteady.errors import TermsteadyError
from termsteady.files import read_lines, read_text, refuse_overwrite, write_atomically

LEGACY = [
    ("風來了。", "gb18030"),
    ("風來了。", "big5"),
    ("髙田①", "cp932"),
    ("“Müller” ging.", "cp1252"),
    ("Я говорил с Торвином.", "cp1251"),
]


def test_lines_end_only_at_line_ends(bench):
    path = bench.save("a.txt", "\ufeffa\r\nb\rc\u2028d\x0ce\x85\n\nf\n")
    assert read_lines(path) == ["a", "b", "c\u2028d\x0ce\x85", "", "f"]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_bom_names_the_encoding(bench, codec):
    assert read_text(bench.save("a.tsv", "\ufeff沈舟\tShen Zhou".encode(codec))) == "沈舟\tShen Zhou"


@pytest.mark.parametrize(("text", "codec"), LEGACY)
def test_a_named_encoding_is_read(bench, text, codec):
    assert read_lines(bench.save("a.txt", f"1\n{text}".encode(codec)), codec) == ["1", text]


def test_too_little_text_to_tell_its_encoding_is_asked_about(bench):
    with pytest.raises(TermsteadyError, match=r"a\.txt, line 2.*--encoding"):
        read_text(bench.save("a.txt", "1\n風來了。".encode("gb18030")))


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("沈舟在雾港守了十年灯塔，每天傍晚都要爬上台阶，把灯点亮。", "gb18030"),
        ("沈舟在霧港守了十年燈塔，每天傍晚都要爬上臺階，把燈點亮。", "cp950"),
        ("千春は毎晩、灯台の階段を上って明かりをつけました。", "cp932"),
        ("Jeden Abend stieg Müller die Stufen hinauf und zündete das große Licht an.", "cp1252"),
        ("Каждый вечер Торвин поднимался по лестнице и зажигал огонь.", "cp1251"),
    ],
)
def test_a_page_of_text_shows_its_encoding(bench, text, codec):
    assert read_lines(bench.save("a.txt", f"{text}\n".encode(codec) * 5)) == [text] * 5


@pytest.mark.parametrize(("text", "codec"), [*LEGACY, ("aЖ", "gb18030")])
def test_naming_an_encoding_does_not_garble_a_utf8_file(bench, text, codec):
    assert read_text(bench.save("a.txt", text), codec) == text


@pytest.mark.parametrize("text", ["Mirra ran.\n", "沈舟 ran.\n"])
def test_utf16_without_a_bom_is_asked_for(bench, text):
    path = bench.save("a.txt", text.encode("utf-16-le"))
    with pytest.raises(TermsteadyError, match="--encoding"):
        read_text(path)
    assert read_text(path, "utf-16-le") == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (b" \r\n", "empty"),
        (b"\x89PNG\0\0", "binary"),
        (b"a\0b", "binary"),
    ],
)
def test_a_file_without_text_is_refused(bench, content, message):
    with pytest.raises(TermsteadyError, match=rf"a\.txt is (a )?{message}"):
        read_text(bench.save("a.txt", content))


def test_a_missing_file_a_folder_and_an_unknown_encoding_are_named(bench, tmp_path):
    with pytest.raises(TermsteadyError, match=r"gone\.txt does not exist"):
        read_text(tmp_path / "gone.txt")
    with pytest.raises(TermsteadyError, match="is a folder"):
        read_text(tmp_path)
    for encoding in ("klingon", "base64"):
        with pytest.raises(TermsteadyError, match=f"'{encoding}' is not a known encoding"):
            read_text(bench.save("a.txt", "a"), encoding)


def test_a_full_disk_leaves_the_old_file_and_nothing_else(bench, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = bench.save("out.txt", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(TermsteadyError, match=r"out\.txt: No space left"):
        write_atomically(path, b"new")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_writing_keeps_a_link_and_the_permissions(bench, tmp_path):
    path = bench.save("out.txt", "old")
    path.chmod(0o640)
    link = tmp_path / "link.txt"
    link.symlink_to(path)
    write_atomically(link, b"new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (True, "new", 0o640)


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize("given", ["in/a.txt", "in"])
def test_an_output_may_not_be_an_input_under_another_name(bench, tmp_path, link, given):
    link(tmp_path / "other.txt", bench.save("in/a.txt", "a"))
    with pytest.raises(TermsteadyError, match="would overwrite the input"):
        refuse_overwrite([tmp_path / "other.txt"], [tmp_path / given])


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        (["in"], "would overwrite the input"),
        (["in/new.txt"], "lies in the input"),
        (["out"], r"out/a\.txt would overwrite the input"),
        (["b.txt", "out/../b.txt"], "are one file"),
        (["nowhere/b.txt"], "nowhere does not exist"),
    ],
)
def test_harmful_outputs_are_refused(bench, tmp_path, outputs, message):
    inputs = [bench.save("in/a.txt", "a").parent, bench.save("out/a.txt", "a")]
    with pytest.raises(TermsteadyError, match=message):
        refuse_overwrite([tmp_path / name for name in outputs], inputs)


def test_an_unwritable_folder_is_known_beforehand(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # Permissions do not bind root.
    with pytest.raises(TermsteadyError, match="read-only"):
        refuse_overwrite([tmp_path / "a.txt"], [])


def test_a_glossary_and_a_report_may_lie_in_the_output_folder(bench, tmp_path):
    inputs = [bench.save("in/a.txt", "a").parent, bench.save("out/glossary.csv", "a")]
    refuse_overwrite([tmp_path / "out", tmp_path / "out/review.html"], inputs)
