"""`translate` from file to file."""

import sys
import zipfile

import pytest

from termsteady import Options, TermsteadyError, TranslateOptions, translate_file, translate_lines
from termsteady.formats import read
from termsteady.translate.engine import Traits

CUES = "1\n00:00:01,000 --> 00:00:02,000\n{}\n\n2\n00:00:03,000 --> 00:00:04,000\n{}\n"
UNITS = '<xliff><file source-language="en" target-language="de"><body>{}</body></file></xliff>'


def test_every_line_has_its_line_and_those_without_words_are_not_sent(job, mock):
    job.save("a.txt", f"\n{job.english[0]}\n* * *\n\nhttp://example.org/a\n{job.english[1]}\n\n")
    assert job.run() == 0
    assert job.lines == ["", job.german[0], "* * *", "", "http://example.org/a", job.german[1], ""]
    assert not any("*" in text or "example" in text for text in mock.asked)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.html",
            '<p>A <b>storm</b> destroyed <a href="x">three houses</a> near the church.</p>',
            '<p>Ein <b>Sturm</b> zerstörte <a href="x">drei Häuser</a> nahe der Kirche.</p>',
        ),
        (
            "a.html",
            "<p><b>T</b>he children played football<sup>1</sup> in the garden.</p>",
            "<p><b>D</b>ie Kinder spielten Fußball<sup>1</sup> im Garten.</p>",
        ),
        (
            "a.md",
            "```\nThe code.\n```\n\n- Nobody wanted to pay the *new tax* on wine.\n",
            "```\nThe code.\n```\n\n- Niemand wollte die *neue Steuer* auf Wein zahlen.\n",
        ),
        (
            "a.srt",
            CUES.format("His daughter baked bread", "<i>in the small\nkitchen.</i>"),
            CUES.format("Seine Tochter backte Brot", "<i>in der kleinen\nKüche.</i>"),
        ),
        (
            "a.po",
            'msgid "Send {file} to {user}"\nmsgstr ""\n\nmsgid "Open"\nmsgstr "Auf"\n',
            'msgid "Send {file} to {user}"\nmsgstr "An {user} {file} senden"\n\nmsgid "Open"\nmsgstr "Auf"\n',
        ),
    ],
)
def test_markup_stays_with_its_words(job, mock, name, content, expected):
    mock.phrases |= {
        "The children played football[1] in the garden.": "Die Kinder spielten Fußball[1] im Garten.",
        "His daughter baked bread\nin the small kitchen.": job.german[1],
        "Send [1] to [2]": "An [2] [1] senden",
    }
    job.save(name, content)
    assert (job.run(), job.output.read_text(encoding="utf-8")) == (0, expected)


@pytest.mark.parametrize(
    ("name", "member", "content", "expected"),
    [
        (
            "a.epub",
            "c.xhtml",
            "<p>一场<i>暴风雨</i>摧毁了三座房子。</p>",
            "<p>A <i>storm</i> destroyed three houses.</p>",
        ),
        (
            "a.docx",
            "word/document.xml",
            "<document><p><r><t>一场暴风雨摧毁了三座</t></r><r><rPr><b/></rPr><t>房子</t></r><r><t>。</t></r></p></document>",
            "<rPr><b/></rPr><t>houses</t>",
        ),
    ],
)
def test_a_book_and_a_document_keep_their_emphasis(job, mock, name, member, content, expected):
    job.save(name, "")
    with zipfile.ZipFile(job.source, "w") as archive:
        archive.writestr(member, content)
        archive.writestr("META-INF/container.xml", '<container><rootfile full-path="a.opf"/></container>')
        item = '<item id="c" href="c.xhtml" media-type="application/xhtml+xml"/>'
        archive.writestr("a.opf", f'<package>{item}<itemref idref="c"/></package>')
    mock.phrases = {"一场暴风雨摧毁了三座房子。": "A storm destroyed three houses."}
    assert job.run("--from", "zh", "--to", "en", repair=True) == 0
    assert expected in zipfile.Path(job.output, member).read_text(encoding="utf-8")


def test_a_placeholder_that_the_engine_lost_is_put_back_with_a_warning(job, mock, caplog):
    job.save("a.txt", "{name} is here [1]")
    mock.phrases = {"[2] is here [1]": "ist hier [1]"}
    assert (job.run(), job.lines) == (0, ["{name} ist hier [1]"])
    assert "line 1: the engine lost" in caplog.text


def test_a_failed_unit_of_a_bilingual_file_stays_empty(job, mock):
    job.save(
        "a.xlf",
        UNITS.format("".join(f"<trans-unit><source>{s}</source></trans-unit>" for s in job.english[:2])),
    )
    mock.fault = lambda text: job.english[1] in text and mock.reply("")
    assert job.run() == 2
    assert [segment.text for segment in read(job.output).segments] == [job.german[0], ""]


def test_a_folder_is_translated_file_by_file(job, mock, tmp_path):
    job.source, job.output = tmp_path / "book", tmp_path / "buch"
    job.source.mkdir()
    for number in (0, 1):
        (job.source / f"{number}.txt").write_text(job.english[number])
    assert job.run() == 0
    assert [path.read_text(encoding="utf-8") for path in sorted(job.output.iterdir())] == job.german[:2]
    assert sorted(mock.asked) == sorted(job.english[:2])


def test_the_result_is_repaired_unless_that_is_switched_off(job, mock, tmp_path):
    names = ["Marlow", "Marlow", "Marlow", "Marlov", "Marlow"]
    ends = {"opened the door": "öffnete die Tür", "drank tea": "trank Tee", "read a book": "las ein Buch"}
    ends |= {"saw the sea": "sah das Meer", "bought bread": "kaufte Brot"}
    mock.phrases = {
        f"Marlow {en}.": f"{name} {de}." for name, (en, de) in zip(names, ends.items(), strict=True)
    }
    job.save("a.html", "".join(f"<p><b>Marlow</b> {end}.</p>" for end in ends))
    (terms := tmp_path / "terms.csv").write_text("en,de\nMarlow,Marlow\n")
    job.run("--glossary", str(terms))
    assert "<b>Marlov</b> sah" in job.lines[0]
    job.run("--glossary", str(terms), "--report", str(tmp_path / "review.html"), repair=True)
    assert job.lines == ["".join(f"<p><b>Marlow</b> {end}.</p>" for end in ends.values())]
    assert "Marlov" in (tmp_path / "review.html").read_text(encoding="utf-8") and not mock.asked


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--to", "en"), "in en already"),
        (("--to", ""), "with --to"),
        (("--to", 'de"><x'), "not a language code"),
        (("-o", "{source}"), "would overwrite"),
        (("-o", "{folder}"), "only one is a folder"),
        (("--glossary", "{folder}/none.csv"), "does not exist"),
        (("--report", "{folder}/a.html"), "--no-repair"),
        (("--concurrency", "0"), "above 0"),
        (("--engine", "{folder}"), "--engine-model names a model on a server"),
        (("--engine", "{folder}", "--engine-model", ""), "has no config.json"),
    ],
)
def test_a_slip_is_found_before_the_engine_is_paid(job, mock, flags, message):
    assert job.run(*(flag.format(source=job.source, folder=job.folder) for flag in flags)) == 2
    assert message in job.err and not mock.asked and not job.output.exists()


def test_a_bilingual_file_must_have_blanks_in_the_wanted_language(job):
    job.save("a.xlf", UNITS.format("<trans-unit><source>One</source><target>Eins</target></trans-unit>"))
    assert job.run() == 2 and "no empty target" in job.err
    job.save("a.xlf", UNITS.format("<trans-unit><source>One</source></trans-unit>"))
    assert job.run("--to", "fr") == 2 and "into de, not fr" in job.err


def test_a_missing_extra_is_named(job, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    monkeypatch.delitem(sys.modules, "termsteady.translate.engines.server", raising=False)
    assert job.run() == 2
    assert "pip install '.[translate]'" in job.err


@pytest.mark.parametrize(
    ("unit", "method", "sizes"),
    [("sentence", "links", {1}), ("document", "links", {6}), ("document", "jaccard", {1, 6})],
)
def test_any_object_can_be_an_engine(story, unit, method, sizes):
    seen = set()

    class Phrasebook:
        traits = Traits("phrasebook")

        def translate(self, requests):
            seen.update(len(request.texts) for request in requests)
            return [[" ".join(story[text] for text in request.texts)] for request in requests]

    settings = TranslateOptions(unit=unit, realign=method, repair=False)
    done = translate_lines(list(story), Phrasebook(), Options(target_language="de"), settings)
    assert (done.lines, done.failures, seen) == (list(story.values()), {}, sizes)


def test_the_api_explains_a_string_in_place_of_lines(tmp_path):
    with pytest.raises(TermsteadyError, match="list of lines"):
        translate_lines("One.")
    with pytest.raises(TermsteadyError, match="does not exist"):
        translate_file(tmp_path / "none.txt", output=tmp_path / "out.txt")
