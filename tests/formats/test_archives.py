import io
import zipfile

import pytest

from termsteady.document import OPAQUE
from termsteady.errors import TermsteadyError
from termsteady.formats import archive

NCX = "<ncx><navMap><navPoint><navLabel><text>Mirra wakes</text></navLabel></navPoint></navMap></ncx>"


def encryption(member):
    return {"META-INF/encryption.xml": f'<encryption><CipherReference URI="{member}"/></encryption>'}


def run(text, properties=""):
    return f"<w:r>{properties}<w:t>{text}</w:t></w:r>"


def paragraph(*contents):
    return f"<w:p>{''.join(contents)}</w:p>"


def test_an_epub_reads_in_spine_order_and_then_its_contents(bench):
    file = bench.read("a.epub", bench.epub("<p>One</p><p>Two</p>", "Three", extra={"OPS/toc.ncx": NCX}))
    assert [(segment.text, segment.place) for segment in file.segments] == [
        ("One", "ch 1.xhtml, paragraph 1"),
        ("Two", "ch 1.xhtml, paragraph 2"),
        ("Three", "ch 2.xhtml, paragraph 1"),
        ("Mirra wakes", "toc.ncx, entry 1"),
    ]


def test_members_keep_their_bytes_order_dates_and_compression(bench):
    def book(name):
        return bench.epub(
            f"<p>{name}</p>", "<p >&#65;</p>", extra={"OPS/toc.ncx": NCX.replace("Mirra", name)}
        )

    def listing(data):
        return [
            (i.filename, i.date_time, i.compress_type) for i in zipfile.ZipFile(io.BytesIO(data)).infolist()
        ]

    fixed = bench.fixed("a.epub", book("Mirra"))
    assert bench.unzipped(fixed) == bench.unzipped(book("Mira"))
    assert listing(fixed) == listing(book("Mirra"))


def test_encrypted_text_is_drm_but_an_obfuscated_font_is_not(bench):
    assert bench.texts("a.epub", bench.epub("One", extra=encryption("OPS/font.otf"))) == ["One"]
    with pytest.raises(TermsteadyError, match="protected by DRM"):
        bench.read("a.epub", bench.epub("One", extra=encryption("OPS/text/ch%201.xhtml")))


def test_broken_archives_are_refused(bench):
    book = bench.epub("One")
    without_chapter = {name: data for name, data in bench.unzipped(book).items() if "ch 1" not in name}
    for name, content, message in [
        ("a.epub", book[:-40], "broken archive"),
        ("a.epub", book.replace(b"epub+zip", b"EPUB+zip"), "broken archive.*mimetype"),
        ("a.epub", bench.zipped(without_chapter), "lacks OPS/text/ch 1.xhtml"),
        ("a.epub", bench.epub("\n<p>One"), r"a\.epub, OPS/text/ch 1\.xhtml, line 2.*malformed XML"),
        ("a.docx", book, "lacks word/document.xml"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "password"),
    ]:
        with pytest.raises(TermsteadyError, match=message):
            bench.read(name, content)


@pytest.mark.parametrize("limit", ["MAX_UNPACKED", "MAX_MARKUP"])
def test_an_archive_that_unpacks_too_large_is_refused(bench, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 2**20)
    with pytest.raises(TermsteadyError, match="more than 1 MiB"):
        bench.read("a.epub", bench.epub(*["a" * 400_000] * 3))


def test_a_word_split_over_runs_keeps_their_formatting(bench):
    def document(*texts):
        return bench.docx(
            paragraph(run(texts[0]), "<w:proofErr/>", run(texts[1]), run("here", "<w:rPr><w:b/></w:rPr>"))
        )

    assert bench.texts("a.docx", document("Mir", "ra is,")) == ["Mirra is,here"]
    fixed = bench.fixed("a.docx", document("Mir", "ra is,"))
    assert bench.unzipped(fixed) == bench.unzipped(document("Mir", "a is,"))


def test_a_space_that_lands_at_the_edge_of_a_run_is_preserved(bench):
    fixed = bench.fixed("a.docx", bench.docx(paragraph(run("Lu"), run("qing"))), "Luqing", "Lu Qing")
    assert (
        b'<w:t>Lu</w:t></w:r><w:r><w:t xml:space="preserve"> Qing<'
        in bench.unzipped(fixed)["word/document.xml"]
    )


def test_docx_reads_what_word_shows(bench):
    box = f"<w:txbxContent>{paragraph(run('Box'))}</w:txbxContent>"
    body = paragraph(
        "<w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>",
        run("A"),
        "<w:del><w:r><w:delText>gone</w:delText><w:tab/></w:r></w:del>",
        f"<w:ins>{run('B')}</w:ins><w:r><w:instrText>PAGE</w:instrText><w:footnoteReference/><w:tab/></w:r>",
        f"<w:r><mc:AlternateContent><mc:Choice><w:drawing>{box}</w:drawing></mc:Choice>",
        f"<mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent></w:r>",
        run("x", '<w:rPr><w:rStyle w:val="VerbatimChar"/></w:rPr>'),
        f"<w:hyperlink>{run('C')}</w:hyperlink><w:r><w:br/></w:r>",
        run("D"),
    )
    table = f"<w:tbl><w:tr><w:tc>{paragraph(run('Cell'))}</w:tc></w:tr></w:tbl>"
    file = bench.read(
        "a.docx", bench.docx(body + table, f"<w:footnote>{paragraph(run('Note'))}</w:footnote>")
    )
    assert [s.text.replace(OPAQUE, "_") for s in file.segments] == ["AB_\t__C", "D", "Box", "Cell", "Note"]
    assert file.segments[-1].place == "footnotes, paragraph 1"


def test_ruby_in_docx_is_read_but_not_edited(bench):
    ruby = f"<w:r><w:ruby><w:rt>{run('ちはる')}</w:rt><w:rubyBase>{run('千春')}</w:rubyBase></w:ruby></w:r>"
    document = bench.docx(paragraph(ruby, run("と千春")))
    assert bench.texts("a.docx", document) == ["千春と千春"]
    assert bench.editable("a.docx", document, "千春", "千夏") == [False, True]


def test_an_encoding_meant_for_another_file_does_not_corrupt_an_ascii_member(bench):
    fixed = bench.fixed("a.docx", bench.docx(paragraph(run("Zoe"))), "Zoe", "Zoé", encoding="gb18030")
    assert "Zoé".encode() in bench.unzipped(fixed)["word/document.xml"]
