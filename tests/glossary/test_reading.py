import datetime
import io
import zipfile

import pytest
from openpyxl import Workbook

from termsteady.errors import TermsteadyError
from termsteady.glossary import Entry, read

LANGUAGES = ("zh", "en")
ENTRIES = [Entry("沈舟", "Shen Zhou"), Entry("米拉", "Zoë")]
ROWS = "沈舟,Shen Zhou\n米拉,Zoë\n"


@pytest.fixture
def load(tmp_path):
    def load(content, name="terms.csv", languages=LANGUAGES, encoding=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read(tmp_path / name, languages, encoding)

    return load


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(stream := io.BytesIO())
    return stream.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(
    "header",
    [
        "",
        "term,rendering\n",
        "Source,Target\n",
        " SOURCE TERM , target_term \n",
        "zh,en\n",
        "zh-Hans-CN,EN_us\n",
        "Chinese (Simplified),English\n",
        "Simplified Chinese,English name\n",
        "Source (zh),Target (en)\n",
        "原文,译文\n",
        "中文名,英文名\n",
        "Names in book 1\n\n,\nName,Translation\n",
        "Names in book 1,\n",
        "# exported, then edited\n",
    ],
)
def test_headers_and_delimiters(load, header, delimiter):
    assert load((header + ROWS).replace(",", delimiter)) == ENTRIES


@pytest.mark.parametrize(
    "content",
    [
        "English,Chinese\nShen Zhou,沈舟\nZoë,米拉\n",
        "Source (en),Target (zh)\nShen Zhou,沈舟\nZoë,米拉\n",
        "No.,de,Source,Term,Translation\n1,Schen,ch. 1,沈舟,Shen Zhou\n2,Zoe,ch. 2,米拉,Zoë\n",
        "sep=|\r\n沈舟|Shen Zhou\r\n米拉|Zoë",
        "沈舟,Shen Zhou,,,\r,,,,\r米拉,Zoë,,,\r",
        ",沈舟,Shen Zhou\n,米拉,Zoë\n",
        '"沈舟", "Shen  Zhou\xa0"\n米\u200b拉\u3000,Zoe\u0308\n',
        '沈舟,"Shen\nZhou"\n="米拉",Zoë\n',
        "沈舟;Shen Zhou;tall, quiet\n米拉;Zoë;\n",
        "source,target\n沈舟,Shen Zhou\nsource,target\n米拉,Zoë\n沈舟,Shen Zhou\n",
        ROWS.encode("utf-8-sig"),
        ROWS.replace(",", "\t").encode("utf-16"),
    ],
)
def test_files_as_people_save_them(load, content):
    assert load(content) == ENTRIES


def test_a_legacy_encoding_is_read(load):
    assert load(ROWS.encode("gb18030")) == ENTRIES
    assert load(ROWS.encode("gb18030"), encoding="gb18030") == ENTRIES


@pytest.mark.parametrize("row", ["名称,name", "法语,French", "中文,Chinese", "李,Li", "安,An"])
def test_a_first_entry_is_not_taken_for_a_header(load, row):
    assert load(f"{row}\n{ROWS}") == [Entry(*row.split(",")), *ENTRIES]


def test_variants_leave_and_notes(load):
    entries = load(
        "term,rendering,variants,leave,note,Gender\n"
        '米拉,Mira,"Mimi | Mira; Miss M、A\\, B",FALSE,heroine,f\n'
        "老王,Old Wang,Wang,Yes,,\n"
        "米拉,Mira,Mi,,,\n"
    )
    assert entries == [Entry("米拉", "Mira", ("Mimi", "Miss M", "A, B", "Mi")), Entry("老王", leave=True)]
    assert entries[0].note == "heroine; Gender: f"


def test_letter_case_and_deliberate_characters_are_kept(load):
    entries = load("Will,ウィル\nwill,意志\nJin,\ufa19\u3000太郎\n", languages=("en", "ja"))
    assert entries == [Entry("Will", "ウィル"), Entry("will", "意志"), Entry("Jin", "\ufa19\u3000太郎")]


def test_skipped_rows_are_reported(load, caplog):
    assert load(f"陆青,Lu Qing\nterm,rendering\n老王,\n{ROWS}小李\n") == ENTRIES
    assert "row 1: what stands above the header" in caplog.text
    assert "row 3: '老王' has no rendering and is skipped (and 1 more)" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{ROWS}\n沈舟,Shen Chou\n", "'Shen Zhou' in row 1 but 'Shen Chou' in row 4"),
        ("term,rendering,leave\n沈舟,Shen,\n沈舟,,x\n", "'Shen' in row 2 but left alone in row 3"),
        ("term,rendering,leave\n沈舟,Shen,maybe\n", "row 2: the leave column holds 'maybe'"),
        ("term,rendering,variants\n沈舟,,Shen\n", "row 2: '沈舟' has variants but no rendering"),
        ("term,rendering\n,Shen\n", "row 2: the term is missing"),
        ("term,rendering\n沈舟,Zhou, Shen\n", "row 2: there are more cells"),
        ("沈舟\n米拉\n", "row 1: there is only one column"),
        ("沈舟 = Shen Zhou\n", "row 1: there is only one column"),
        (f"{ROWS}陆青\tLu Qing\n", "row 3: .* is a single cell"),
        (f"{ROWS}陆青，Lu Qing\n", "row 3: .* is a single cell"),
        (f'{ROWS}陆青,"Lu Qing\n老王,Wang\n', "row 3: a cell starts with a quotation mark"),
        ("沈舟;Zhou, Shen\n", "row 1: either commas or semicolons"),
        ("German,French\nHund,chien\n", "row 1: the header .* for zh and one for en"),
        ("Source (zh),Target (de)\n狗,Hund\n", "row 1: the header"),
        ("Term,Meaning\n沈舟,the hero\n", "row 1: the header"),
        ("zh-CN,zh-TW,en\n陆,陸,Lu\n", "row 1: both 'zh-CN' and 'zh-TW'"),
        ("1,沈舟,Shen Zhou\n2,米拉,Mira\n", "row 2: the first column holds numbers"),
        ("Shen Zhou,沈舟\n", "row 1: the terms look like en"),
        (f"{ROWS * 15}term,rendering\n", "row 31: the header stands among the entries"),
        (f"{ROWS}陆青,#NAME?\n", "row 3: the spreadsheet has turned the rendering into #NAME"),
        ("??,Shen Zhou\n", "row 1: .*question marks.*CSV UTF-8"),
        ("", "is empty"),
    ],
)
def test_faults_name_the_cause_and_the_row(load, content, message):
    with pytest.raises(TermsteadyError, match=f"terms.csv.*{message}"):
        load(content)


def test_an_unknown_kind_of_file_is_refused(load):
    with pytest.raises(TermsteadyError, match="CSV, TSV, XLSX or TBX"):
        load(ROWS, "terms.ods")


def test_a_workbook_is_read_from_every_sheet_that_has_a_header(load, caplog):
    content = workbook(
        Help=[["Fill in", "both sheets"]],
        People=[["Book 1"], [], [None, "Chinese", "English"], [None, "沈舟", "Shen Zhou", "unlabelled"]],
        Things=[["term", "rendering", "leave"], ["七号", 7, False], ["门", None, True]],
        hidden=[["term", "rendering"], ["沈舟", "Old"]],
    )
    assert load(content, "terms.XLSX") == [ENTRIES[0], Entry("七号", "7"), Entry("门", leave=True)]
    assert "sheet Help, row 1" in caplog.text


def test_a_workbook_needs_no_header(load):
    assert load(workbook(A=[["沈舟", "Shen Zhou"], ["米拉", "Zoë"]], B=[]), "terms.xlsx") == ENTRIES


def with_member(content, name, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(stream := io.BytesIO(), "w") as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return stream.getvalue()


SHEET = "xl/worksheets/sheet1.xml"
BOOK = workbook(A=[["沈舟", "Shen Zhou"]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (workbook(A=[["三月七", datetime.date(2020, 3, 7)]]), "sheet A, row 1: .* the date"),
        (workbook(A=[["沈舟", "Shen"]], B=[["沈舟", "Chen"]]), "sheet A, row 1 but .* sheet B, row 1"),
        (BOOK[:-30], "broken archive"),
        (ROWS, "not an XLSX workbook"),
        (with_member(BOOK, SHEET, lambda data: data[:-20]), "not a sound XLSX"),
        (
            with_member(BOOK, SHEET, lambda data: b'<!DOCTYPE a [<!ENTITY e "x">]>' + data),
            "EntitiesForbidden",
        ),
    ],
    ids=["date", "contradiction", "cut", "renamed", "malformed", "entity"],
)
def test_faults_in_a_workbook(load, content, message):
    with pytest.raises(TermsteadyError, match=message):
        load(content, "terms.xlsx")


def termbase(*concepts, doctype=""):
    body = "".join(f"<termEntry>{concept}</termEntry>" for concept in concepts)
    return f'{doctype}<martif type="TBX"><text><body>{body}</body></text></martif>'


def section(language, *terms):
    groups = (
        f'<ntig><termGrp><term>{text}</term><termNote type="administrativeStatus">{status}</termNote>'
        "</termGrp></ntig>"
        for text, _, status in (term.partition(":") for term in terms)
    )
    return f'<langSet xml:lang="{language}">{"".join(groups)}</langSet>'


def test_tbx_statuses_synonyms_and_homographs(load):
    content = termbase(
        section("de", "Kabel")
        + section("ZH-cn", "电源线", "电线")
        + section(
            "en", "wire:deprecatedTerm-admn-sts", "lead", "<hi>power</hi>\n cord:preferredTerm-admn-sts"
        ),
        section("zh", "行") + section("en", "row"),
        section("zh", "行") + section("en", "bank"),
        section("en", "no source"),
    )
    assert load(content, "terms.tbx") == [
        Entry("电源线", "power cord", ("lead",)),
        Entry("电线", "power cord", ("lead",)),
        Entry("行", "row", ("bank",)),
    ]


def test_tbx_gives_the_variety_that_was_asked_for(load):
    content = termbase(section("en", "bus") + section("pt-PT", "autocarro") + section("pt-BR", "ônibus"))
    assert load(content, "terms.tbx", ("en-US", "pt-BR")) == [Entry("bus", "ônibus")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (termbase(section("de", "Hund") + section("en", "dog")), "holds de, en, but .* from zh to en"),
        (termbase("<note>"), "line 1, column .*malformed XML"),
        ("<tmx/>", "is not TBX"),
        (
            termbase(section("zh", "&e;"), doctype='<!DOCTYPE m [<!ENTITY e SYSTEM "e.txt">]>'),
            "external entity",
        ),
    ],
)
def test_faults_in_a_termbase(load, content, message):
    with pytest.raises(TermsteadyError, match=message):
        load(content, "terms.tbx")
