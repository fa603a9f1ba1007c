import subprocess
import sys

import pytest

from termsteady.document import OPAQUE, Edit
from termsteady.errors import TermsteadyError


def test_every_line_is_a_segment(bench):
    segments = bench.read("a.unknown", "  One \r\n\r\nTwo\u2028too\n").segments
    assert [(s.text, s.place) for s in segments] == [
        ("  One ", "line 1"),
        ("", "line 2"),
        ("Two\u2028too", "line 3"),
    ]


@pytest.mark.parametrize(
    ("line", "seen"),
    [
        ("See https://example.test/Mirra?a=1&b=2.", "See _."),
        ("(www.example.test/Торвин)", "(_)"),
        ("见https://example.test/wiki/诺娜，然后www.example.test诺娜走了", "见_，然后_诺娜走了"),
        ("Ask mirra.b@example.test or Mirra.com!", "Ask _ or _!"),
        ("{name} {0} {n:>4} ${HOME} {{ user.name }} {% if a %}", "_ _ _ _ _ _"),
        ("%s %(name)s %1$d %.2f %1 %NAME%", "_ _ _ _ _ _"),
        ('<?xml version="1.0"?><!DOCTYPE Mirra><!-- Mirra -->', "___"),
        ("`Mirra()` and ``Mirra``", "_ and _"),
        ('<b>Mirra</b><br/><a title="Mirra"> &amp; &#77;', "_Mirra___ _ _"),
    ],
)
def test_what_is_not_prose_is_opaque(bench, line, seen):
    assert bench.texts("a.txt", line) == [seen.replace("_", OPAQUE)]


@pytest.mark.parametrize(
    "line",
    [
        "<Level up!> A & B",
        "50% of 20%discount",
        "`Mirra' and `Nora'",
        "{she said so}",
        "Mr.Brandt @ home",
        "1 < 2 > 0",
    ],
)
def test_prose_that_looks_like_markup_is_prose(bench, line):
    assert bench.texts("a.txt", line) == [line]


def test_edits_land_after_opaque_text_and_emoji(bench):
    assert bench.fixed("a.txt", "🙂𠮷 {Mirra} Mirra ran") == "🙂𠮷 {Mirra} Mira ran"


@pytest.mark.parametrize(
    "edit",
    [
        Edit(0, 0, 3, "x"),
        Edit(0, 0, 1, "a\nb"),
        Edit(0, 0, 1, OPAQUE),
        Edit(0, 4, 9, "x"),
        Edit(0, 0, 1, "\0"),
    ],
)
def test_harmful_edits_are_not_editable_and_not_written(bench, tmp_path, edit):
    file = bench.read("a.txt", "a %s b")
    assert not file.editable(edit)
    with pytest.raises(ValueError, match="not editable"):
        file.write([edit], tmp_path / "out.txt")
    assert not (tmp_path / "out.txt").exists()


@pytest.mark.parametrize(
    ("bom", "codec", "encoding"),
    [
        *(("\ufeff", codec, None) for codec in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-be")),
        ("\ufeff", "utf-8", "utf-8-sig"),
        ("", "utf-8", "utf-8-sig"),
        *(("", codec, codec) for codec in ("gb18030", "big5", "cp932", "utf-16-be")),
    ],
)
def test_encoding_bom_and_line_ends_stay(bench, bom, codec, encoding):
    text = bom + "風 Mirra\r\n風\rMirra 風\n\nMirra"
    fixed = bench.fixed("a.txt", text.encode(codec), "Mirra", "Mi風", encoding=encoding)
    assert fixed == text.replace("Mirra", "Mi風").encode(codec)


def test_a_character_with_two_codes_keeps_the_one_it_had(bench):
    codes = b"\xfb\xfc\xee\xe0"
    assert codes.decode("cp932") == "髙髙"
    assert bench.fixed("a.txt", codes + b"Mirra" + codes, encoding="cp932") == codes + b"Mira" + codes


@pytest.mark.parametrize("text", ["髙田①\nTaro", "one\nTaro"])
def test_a_fix_that_the_encoding_cannot_hold_is_refused(bench, tmp_path, text):
    with pytest.raises(TermsteadyError, match=r"a\.txt, line 2.*'ō'.*cp932.*UTF-8"):
        bench.fixed("a.txt", text.encode("cp932"), "Taro", "Tarō", encoding="cp932")
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_an_encoding_with_shift_states_is_refused_rather_than_garbled(bench):
    with pytest.raises(TermsteadyError, match="Save it as UTF-8"):
        bench.fixed("a.txt", "千春が来た".encode("iso2022_jp"), "春", "夏", encoding="iso2022_jp")


def test_a_fix_does_not_break_xml_that_is_read_as_lines(bench):
    assert bench.fixed("a.xml", "<seg>Mirra</seg>", new="M&M") == "<seg>M&amp;M</seg>"


def test_the_input_is_never_the_output(bench):
    file = bench.read("a.txt", "Mirra")
    with pytest.raises(TermsteadyError, match="would overwrite"):
        file.write([Edit(0, 0, 5, "Mira")], file.path)


def test_other_formats_are_not_imported(bench):
    script = (
        "import pathlib, sys; from termsteady.formats import read; read(pathlib.Path(sys.argv[1]));"
        "print({'markdown_it', 'html.parser', 'termsteady.formats.tree'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, bench.save("a.txt", "a")], text=True)
    assert output.strip() == "set()"
