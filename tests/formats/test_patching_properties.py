"""Patching any span of any format changes that span and nothing else."""

import re
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termsteady.document import Edit, edited
from termsteady.formats import read

# Each format's frame with a slot for one segment, markup that may stand inside a word, and its escaping.
FORMATS = {
    "a.txt": ("first\r\n@\r\nlast", "", str),
    "a.md": ("# first\n\n> @\n\n- last", "<wbr>", lambda text: re.sub(r"[&<]", r"\\\g<0>", text)),
    "a.html": ("<p>first<p class=a>@<p>last", "<b></b>", escape),
    "a.xhtml": ("<div><p>first</p>\r\n<p>@</p>last</div>", "<!--é-->", escape),
    "a.epub": ("<p>first</p><p>@</p><p>last</p>", "<i/>", escape),
    "a.docx": (
        "".join(
            f'<w:p><w:r><w:t xml:space="preserve">{text}</w:t></w:r></w:p>' for text in ("first", "@", "last")
        ),
        '</w:t></w:r><w:r><w:t xml:space="preserve">',
        escape,
    ),
    "a.srt": (
        "".join(f"1\r\n0:0:1,0 --> 0:0:2,0\r\n{text}\r\n\r\n" for text in ("first", "@", "last")),
        "<i>",
        str,
    ),
    "a.vtt": (
        "WEBVTT" + "".join(f"\n\n00:01.0 --> 00:02.0\n{text}" for text in ("first", "@", "last")),
        "<c.a>",
        escape,
    ),
    "a.ass": (
        "".join(f"Dialogue: 0,0:00:01.00,0:00:02.00,,,0,0,0,,{t}\n" for t in ("first", "@", "last")),
        r"{\k1}",
        str,
    ),
    "a.xlf": (
        "<xliff><file><unit>"
        + "".join(
            f"<segment><source>s</source><target>{t}</target></segment>" for t in ("first", "@", "last")
        )
        + "</unit></file></xliff>",
        '<sc id="1"/>',
        escape,
    ),
    "a.tmx": (
        "<tmx>"
        + "".join(
            f'<tu><tuv lang="en"><seg>s</seg></tuv><tuv lang="de"><seg>{t}</seg></tuv></tu>'
            for t in ("first", "@", "last")
        )
        + "</tmx>",
        "<bpt>&lt;b></bpt>",
        escape,
    ),
    "a.po": (
        "".join(f'msgid "s"\nmsgstr "{t}"\n' for t in ("first", "@", "last")),
        '"\n"',
        lambda t: t.replace('"', '\\"'),
    ),
}
WRAPS = {"a.txt": " ", "a.md": "\n> ", "a.ass": r"\N", "a.po": r"\n"}
words = st.text('abéЖ🙂&"', min_size=1, max_size=4)


@pytest.mark.parametrize("name", FORMATS)
@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(data=st.data())
def test_patching_changes_only_the_span(lasting_bench, name, data):
    bench, (frame, markup, spell) = lasting_bench, FORMATS[name]
    wrap = WRAPS.get(name, "\r\n")
    text = content = ""
    for word in data.draw(st.lists(words, min_size=1, max_size=6)):
        seen, written = (
            data.draw(st.sampled_from([(" ", " "), (" ", wrap), ("", markup)])) if text else ("", "")
        )
        text, content = text + seen + word, content + written + spell(word)
    container = {"a.epub": bench.epub, "a.docx": bench.docx}.get(name)
    codec = "utf-8" if container else data.draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]))
    encoding = "gb18030" if codec == "gb18030" else None
    whole = frame.replace("@", content)
    file = bench.read(name, container(whole) if container else whole.encode(codec), encoding=encoding)
    assert [segment.text for segment in file.segments] == ["first", text, "last"]

    letters = [index for index, character in enumerate(text) if character != " "]
    start, last = sorted(data.draw(st.tuples(st.sampled_from(letters), st.sampled_from(letters))))
    edit = Edit(1, start, last + 1, " ".join(data.draw(st.lists(words, min_size=1, max_size=3))))
    if not file.editable(edit):
        assert wrap in content, "only a line break may stand in the way"
        return
    output = bench.folder / f"fixed-{name}"
    file.write([edit], output)
    assert [segment.text for segment in read(output, encoding).segments] == [
        "first",
        edited(text, [edit]),
        "last",
    ]

    if container:
        before, after = bench.unzipped(container(whole)), bench.unzipped(output.read_bytes())
        (member,) = [member for member, old in before.items() if b"first" in old]
        assert {**after, member: b""} == {**before, member: b""}
        result = after[member].decode()
    else:
        result = output.read_bytes().decode(codec)
    head, tail = frame.split("@")
    patched = re.search(f"{re.escape(head)}(.*){re.escape(tail)}", result, re.DOTALL)[1]
    for kept in {markup, wrap} - {"", " "}:
        assert patched.count(kept) == content.count(kept)


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - {"a.epub", "a.docx"}))
def test_a_very_long_line_is_read_and_patched_to_its_end(bench, name):
    frame, markup, _ = FORMATS[name]
    line = ("é" * 1000 + f" Mi{markup}rra ") * 600 + "end"
    expected = frame.replace("@", line.replace("rra", "ra"))
    file = bench.read(name, frame.replace("@", line))
    edits = [Edit(1, *match.span(), "Mira") for match in re.finditer("Mirra", file.segments[1].text)]
    file.write(edits, bench.folder / "out")
    assert (bench.folder / "out").read_bytes() == expected.encode()
