import csv
import io
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsteady.errors import TermsteadyError
from termsteady.glossary import Entry, read, require_savable, save
from termsteady.glossary.entry import key, tidy

LANGUAGES = ("en", "de")
SUFFIXES = [".csv", ".tsv", ".tbx"]
MIRA = Entry("Mira", "Mira", note="3 times")
CORD = Entry("power cord", "Netzkabel", ("Stromkabel",))
LOG = Entry("log", leave=True)

awkward = st.sampled_from([*"=+-@#'\"\\|;,，、 <&>.1e米🙂", "TRUE", "#N/A", "term", "sep=", '="a"', "]]>"])
texts = st.lists(awkward | st.characters(categories=["L", "P", "S"]), min_size=1, max_size=4)
texts = texts.map("".join).map(tidy).filter(lambda text: text.strip("? "))
entries = st.builds(Entry, texts, leave=st.just(True)) | st.builds(
    lambda term, allowed, note: Entry(term, allowed[0], tuple(allowed[1:]), note=note),
    texts,
    st.lists(texts, min_size=1, max_size=3, unique=True),
    texts,
)
glossaries = st.lists(entries, max_size=5, unique_by=lambda entry: key(entry.term).casefold())


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(glossaries, st.integers(0, 5))
def test_what_is_saved_in_two_steps_reads_back_the_same(suffix, glossary, first):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "terms" + suffix)
        save(path, glossary[:first], [], LANGUAGES)
        save(path, glossary, [], LANGUAGES)
        assert [(e, e.note) for e in read(path, LANGUAGES)] == [(e, e.note) for e in glossary]


def test_the_csv_format_of_the_first_release(tmp_path):
    save(path := tmp_path / "terms.csv", [MIRA], [CORD, LOG], LANGUAGES)
    assert path.read_bytes() == (
        b"\xef\xbb\xbfterm,rendering,variants,leave,note\r\n"
        b"power cord,Netzkabel,Stromkabel,,\r\nlog,,,yes,\r\nMira,Mira,,,3 times\r\n"
    )


@pytest.mark.parametrize("text", ["=1+1", "+49", "-san", "@home", "007", "1/2", "TRUE"])
def test_no_cell_becomes_a_formula_or_a_number(tmp_path, text):
    save(path := tmp_path / "terms.csv", [Entry(text, text, (text + "0",), note=text)], [], LANGUAGES)
    _, row = csv.reader(io.StringIO(path.read_text("utf-8-sig")))
    assert [row[0], row[1], row[4]] == ["'" + text] * 3
    assert row[2][0] not in "=+-@01"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_edited_proposal_survives_the_next_chapter(tmp_path, suffix):
    path = tmp_path / f"terms{suffix}"
    save(path, [Entry("Anna", "Anne")], [], LANGUAGES)
    path.write_bytes(path.read_bytes().replace(b"Anne", b"Annie"))
    save(path, [Entry("Anna", "Anne"), Entry("ANNA", "Ana"), MIRA, Entry("Mira", "Myra")], [], LANGUAGES)
    assert read(path, LANGUAGES) == [Entry("Anna", "Annie"), MIRA]


def test_a_decision_outranks_a_proposal_and_a_clash_with_the_file_is_reported(tmp_path, caplog):
    save(path := tmp_path / "terms.csv", [Entry("log", "Protokoll"), MIRA], [LOG], LANGUAGES)
    save(path, [], [LOG], LANGUAGES)
    assert not caplog.text
    save(path, [], [Entry("Mira", "Myra")], LANGUAGES)
    assert read(path, LANGUAGES) == [LOG, MIRA]
    assert "keeps its own entry for 'Mira'" in caplog.text


def test_a_row_whose_rendering_was_cleared_is_not_proposed_again(tmp_path):
    (path := tmp_path / "terms.csv").write_text("term,rendering\nMira,\n")
    save(path, [MIRA], [], LANGUAGES)
    assert path.read_text() == "term,rendering\nMira,\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_rows_are_added_in_the_manner_of_the_file(tmp_path, encoding):
    mine = 'Buch 1\nDeutsch;Wer;English;Kommentar\nTür;"me;\nyou";door;=A1'
    (path := tmp_path / "terms.csv").write_bytes(mine.encode(encoding))
    save(path, [MIRA], [], LANGUAGES, encoding if encoding == "gb18030" else None)
    assert path.read_bytes() == f"{mine}\nMira;;Mira;3 times\n".encode(encoding)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("en,de,mine\ndoor,Tür,x\n", "en,de,mine,variants,leave\ndoor,Tür,x\n"),
        ("Book 1\ndoor,Tür,x\n", "Book 1\nterm,rendering,,variants,leave\ndoor,Tür,x\n"),
    ],
)
def test_columns_are_added_where_a_decision_needs_them(tmp_path, before, after):
    (path := tmp_path / "terms.csv").write_bytes(before.encode())
    save(path, [], [CORD, LOG], LANGUAGES)
    assert path.read_bytes().decode() == after + "power cord,Netzkabel,,Stromkabel,\nlog,,,,yes\n"
    assert read(path, LANGUAGES) == [Entry("door", "Tür"), CORD, LOG]


def test_a_termbase_keeps_its_bytes_and_its_edition(tmp_path):
    head = (
        '<tbx style="dct" xmlns="urn:iso:std:iso:30042:ed-2" xmlns:min="m"><text><body><!-- </body> -->'
        '<conceptEntry id="termsteady-1"><min:subjectField>Houses</min:subjectField>'
        '<langSec xml:lang="en-GB"><termSec><term>door</term></termSec></langSec><langSec xml:lang="de">'
        "<termSec><term>Tor</term><min:administrativeStatus>deprecatedTerm-admn-sts</min:administrativeStatus>"
        "</termSec><termSec><term>Tür</term></termSec></langSec></conceptEntry>"
    )
    (path := tmp_path / "terms.tbx").write_bytes(f"{head}</body><back/></text></tbx>".encode())
    save(path, [CORD], [LOG], LANGUAGES)
    text = path.read_bytes().decode()
    assert text.startswith(head)
    assert text.endswith("</conceptEntry>\n</body><back/></text></tbx>")
    assert text.count('id="termsteady-1"') == 1
    assert text.count('"en-GB"') == 3
    assert read(path, LANGUAGES) == [Entry("door", "Tür"), LOG, CORD]


@pytest.mark.parametrize(
    ("name", "content"), [("terms.csv", ""), ("terms.tbx", "<martif><text><body/></text></martif>")]
)
def test_an_empty_file_is_filled(tmp_path, name, content):
    (path := tmp_path / name).write_text(content)
    save(path, [MIRA], [], LANGUAGES)
    assert read(path, LANGUAGES) == [MIRA]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("terms.xlsx", b"PK", "End its name in .csv"),
        ("notes.txt", b"Chapter 1\nIt was dark.\n", "only one column"),
        ("terms.csv", b"fr,es\nchien,perro\n", "the header"),
        ("terms.tbx", b"<martif>", "malformed XML"),
    ],
)
def test_a_file_that_cannot_be_extended_is_left_as_it_is(tmp_path, name, content, message):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(TermsteadyError, match=message):
        require_savable(path, LANGUAGES)
    with pytest.raises(TermsteadyError, match=message):
        save(path, [MIRA], [], LANGUAGES)
    assert path.read_bytes() == content


def test_a_term_that_the_encoding_cannot_hold_stops_the_save(tmp_path):
    (path := tmp_path / "terms.csv").write_bytes(content := "door,Tür\n".encode("cp1252"))
    with pytest.raises(TermsteadyError, match="UTF-8"):
        save(path, [Entry("Goro", "Gorō")], [], LANGUAGES, "cp1252")
    assert path.read_bytes() == content
