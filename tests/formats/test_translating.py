"""Whole segments are replaced with their markup kept, and the blanks of bilingual files are filled."""

import re
from xml.dom.minidom import parseString

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termsteady.document import OPAQUE
from termsteady.formats import Replacement, read

CUE = "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n2\n00:00:03,000 --> 00:00:04,000\n♪\n"
RUN = '<w:r><w:t xml:space="preserve">{}</w:t></w:r>'


def replacement(spec):
    """`|` is a cut, and `#1` the second thing that the original keeps."""
    order = tuple(map(int, re.findall(r"#(\d)", spec)))
    text = re.sub(r"#\d", OPAQUE, spec)
    cuts = tuple(match.start() - count for count, match in enumerate(re.finditer(r"\|", text)))
    return Replacement(text.replace("|", ""), order, cuts)


def translated(bench, name, content, *specs, **options):
    file = bench.read(name, content, to_translate=True, **options)
    pairs = zip(file.originals, specs, strict=False)
    output = bench.folder / f"out-{name}"
    file.write_translation({index: replacement(spec) for index, spec in pairs if spec}, "de", output)
    return output.read_bytes().decode() if isinstance(content, str) else output.read_bytes()


@pytest.mark.parametrize(
    ("name", "content", "spec", "expected"),
    [
        ("a.txt", "\t One. \r\n\r\n", "Eins\u2028zwei\x00.", "\t Eins zwei. \r\n\r\n"),
        ("a.txt", "Give {a} to {b}", "#1 bekommt #0", "{b} bekommt {a}"),
        ("a.txt", "Give %s to %d", "#1 bekommt #0", "%s bekommt %d"),
        ("a.html", "<p>A <b>red</b> dog</p>", "Ein |roter |Hund", "<p>Ein <b>roter</b> Hund</p>"),
        ("a.html", "<p>一只<b>红</b>狗</p>", "A |red |dog", "<p>A <b>red</b> dog</p>"),
        ("a.html", "<p>A <b>red</b> dog</p>", "一只|红|狗", "<p>一只<b>红</b>狗</p>"),
        ("a.html", "<p>Up\n  we go</p>", "<Level up!> A & B", "<p>&lt;Level up!&gt; A &amp; B</p>"),
        ("a.html", "<p>Run <code>a<b>b</b></code>", "#0 starten", "<p><code>a<b>b</b></code> starten"),
        ("a.html", "<p>See <img src=a>", "#0 sehen", "<p><img src=a> sehen"),
        ("a.html", "<p>A<sup>4</sup> dog", "Ein|#0 |Hund", "<p>Ein<sup>4</sup> Hund"),
        (
            "a.html",
            '<p><i translate="no">Acme</i> wins',
            "|Es siegt #0",
            '<p><i translate="no">Acme</i> Es siegt',
        ),
        ("a.html", "<p><ruby>千<rt>ち</rt>春<rt>はる</rt></ruby>が来た", "Chiharu kam", "<p>Chiharu kam"),
        ("a.html", '<html lang="en-GB"><p lang="fr">Oui', "Ja", '<html lang="de"><p lang="fr">Ja'),
        ("a.md", "**红**狗和*猫*", "Red |dog and |cat", "**Red** dog and *cat*"),
        ("a.md", "> One\n> two `x` [a]\n", "1. Eins #0 [a] *", "> 1\\. Eins `x` \\[a\\] \\*\n"),
        ("a.md", "A **red** dog", "Rotwolf||", "Rotwolf"),
        ("a.md", "- [x] See [it](u)[^1]", "#0 |Siehe |dort|#1", "- [x] Siehe [dort](u)[^1]"),
        ("a.srt", CUE.format("<i>One\ntwo</i>"), "Eins |<zwei>", CUE.format("<i>Eins\n＜zwei＞</i>")),
        ("a.srt", CUE.format("One\ntwo\nthree"), "|Eins|", CUE.format("Eins")),
    ],
)
def test_a_translation_takes_the_place_of_the_words(bench, name, content, spec, expected):
    assert translated(bench, name, content, spec) == expected


def test_a_replacement_cannot_lose_a_placeholder(bench):
    with pytest.raises(ValueError, match="does not keep"):
        translated(bench, "a.txt", "Hello {name}", "Hallo")


def test_word_keeps_its_runs_notes_and_spaces_and_loses_its_ruby(bench):
    reading, base = RUN.format("いぬ"), RUN.format("犬")
    ruby = f"<w:r><w:ruby><w:rt>{reading}</w:rt><w:rubyBase>{base}</w:rubyBase></w:ruby></w:r>"
    note = '<w:r><w:footnoteReference w:id="1"/></w:r>'
    content = bench.docx(f"<w:p><w:r><w:t>赤い</w:t></w:r>{ruby}{note}</w:p>")
    body = bench.unzipped(translated(bench, "a.docx", content, "Roter |Hund|#0"))["word/document.xml"]
    assert f"<w:p><w:r><w:t>Roter</w:t></w:r>{RUN.format(' Hund')}{note}</w:p>" in body.decode()


def test_a_book_names_its_new_language_and_keeps_its_pictures(bench):
    members = bench.unzipped(bench.epub("<p>One</p>"))
    members["OPS/book.opf"] = members["OPS/book.opf"].replace(b"<man", b"<dc:language>en</dc:language><man")
    after = bench.unzipped(translated(bench, "a.epub", bench.zipped(members), "Eins"))
    assert after == {
        name: data.replace(b">One<", b">Eins<").replace(b">en<", b">de<") for name, data in members.items()
    }


def test_an_older_encoding_becomes_utf8(bench):
    page = '<meta charset="{}"><p>{}</p><!--é-->'
    output = translated(bench, "a.html", page.format("windows-1252", "Door").encode("cp1252"), "门")
    assert output == page.format("UTF-8", "门").encode()


def xliff(unit, language=' target-language="de"'):
    body = f'<body><trans-unit id="1">{unit}</trans-unit></body>'
    return f'<xliff><file source-language="en"{language}>{body}</file></xliff>'


SOURCE, TARGET = (
    '<source>A <g id="1">dog</g><x id="2"/></source>',
    'Ein <g id="1">Hund</g><x id="2"/></target>',
)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"<target>{TARGET}"),
        ("<target/>", f"<target>{TARGET}"),
        ('<target state="new"> </target>', f'<target state="needs-review-translation">{TARGET}'),
        (
            '<target state="needs-translation">A <g id="1">dog</g><x id="2"/></target>',
            f'<target state="needs-review-translation">{TARGET}',
        ),
    ],
)
def test_an_xliff_target_is_made_from_its_source(bench, before, after):
    content = xliff(f"{SOURCE}{before}<note/>", language="")
    assert translated(bench, "a.xlf", content, "Ein |Hund|#0") == xliff(f"{SOURCE}{after}<note/>")


@pytest.mark.parametrize("target", ["<target>Hund</target>", '<target state="final"/>'])
def test_translated_and_final_units_are_not_offered(bench, target):
    assert bench.read("a.xlf", xliff(SOURCE + target)).originals == {}


@pytest.mark.parametrize(
    "target", ["", '<target><mrk mtype="seg" mid="1"/> <mrk mtype="seg" mid="2"></mrk></target>']
)
def test_a_marked_segment_without_a_translation_stays_empty(bench, target):
    marks = '<mrk mtype="seg" mid="1">{}</mrk> <mrk mtype="seg" mid="2">{}</mrk>'.format
    source = f"<source>One. Two.</source><seg-source>{marks('One.', 'Two.')}</seg-source>"
    expected = xliff(f"{source}<target>{marks('Eins.', '')}</target>")
    assert translated(bench, "a.sdlxliff", xliff(source + target), "Eins.", None) == expected


def test_xliff_2_gains_targets_and_their_language(bench):
    frame = (
        '<xliff srcLang="en"{}><file><unit><segment><source>One</source>{}</segment></unit></file></xliff>'
    )
    output = translated(bench, "a.xlf", frame.format("", ""), "Eins")
    assert output == frame.format(' trgLang="de"', "<target>Eins</target>")


def test_a_memory_gains_a_language(bench):
    frame = '<tmx><body><tu><tuv xml:lang="en"><seg>One <ph>&lt;br></ph></seg></tuv>{}</tu></body></tmx>'
    output = translated(bench, "a.tmx", frame.format(""), "#0 Eins", languages=(None, "de"))
    assert output == frame.format('<tuv xml:lang="de"><seg><ph>&lt;br></ph> Eins</seg></tuv>')


def test_a_template_gains_its_strings_and_a_header(bench):
    frame = (
        'msgid ""\nmsgstr ""\n"Language: {}\\n"\n"Content-Type: text/plain; charset={}\\n"\n\n'
        'msgid ""\n"Delete "\n"%s\\n"\nmsgstr "{}"\n\nmsgid "Old"\nmsgstr "Alt"\n\n'
        'msgid "5%% dog"\nmsgid_plural "dogs"\nmsgstr[0] "{}"\nmsgstr[1] "{}"\n'
    )
    output = translated(
        bench, "a.pot", frame.format("", "CHARSET", "", "", ""), '#0 "löschen"', "5% Hund", "%s"
    )
    assert output == frame.format("de", "UTF-8", '"\n"%s \\"löschen\\"\\n', "5%% Hund", "％s")


# A frame, and the markup that may stand between two words of it.
FRAMES = {
    "a.html": ("<p>@</p><p>last", ["<b></b>", " <i/>", "\n"]),
    "a.md": ("> @\n\nlast", [" <wbr>", "\n> ", "\\\n> "]),
    "a.srt": (CUE.format("@").replace("♪", "last"), ["<i></i>", "\n"]),
    "a.vtt": ("WEBVTT\n\n00:01.0 --> 00:02.0\n@\n\n00:02.0 --> 00:03.0\nlast", [" <c.a></c>", "\n"]),
    "a.ass": (
        "".join(f"Dialogue: 0,0:00:01.00,0:00:02.00,,,0,0,0,,{t}\n" for t in ("@", "last")),
        [r"{\k1}", r"\N"],
    ),
    "a.docx": (f"<w:p>{RUN.format('@')}</w:p><w:p>{RUN.format('last')}</w:p>", ["</w:t></w:r><w:r><w:t>"]),
    "a.xlf": (xliff("<source>@</source>"), [' <bx id="1"/>', "\n"]),
    "a.po": ('msgid "@"\nmsgstr ""\n', ['"\n"', r"\n"]),
}


@pytest.mark.parametrize("name", FRAMES)
@settings(max_examples=40)
@given(data=st.data())
def test_any_translation_cut_anywhere_reads_back_as_itself(lasting_bench, name, data):
    bench, (frame, markup) = lasting_bench, FRAMES[name]
    joints = data.draw(st.lists(st.sampled_from([" ", " www.a.org ", *markup]), max_size=5))
    content = frame.replace("@", "word" + "".join(f"{joint}word" for joint in joints))
    file = bench.read(name, bench.docx(content) if name == "a.docx" else content)
    original = file.originals[0]
    words = data.draw(st.lists(st.text('aЖ🙂&"*#-', min_size=1, max_size=3), min_size=1, max_size=6))
    words = data.draw(st.permutations(words + [OPAQUE] * len(original.kept)))
    text = " ".join(words)
    starts = [*(match.start() for match in re.finditer(r"\S+", text)), len(text)]
    cuts = sorted(data.draw(st.sampled_from(starts)) for _ in original.slots[1:])
    output = bench.folder / f"out-{name}"
    file.write_translation(
        {0: Replacement(text, tuple(range(len(original.kept))), tuple(cuts))}, "de", output
    )

    assert [s.text for s in read(output).segments] == [text, *(s.text for s in file.segments[1:])]
    if name == "a.xlf":
        assert parseString(output.read_bytes()).toxml().count("<bx") == 2 * content.count("<bx")
