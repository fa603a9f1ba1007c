import pytest

from termsteady.errors import TermsteadyError
from termsteady.metrics.corpus import Corpus, read_corpus

XML = """<?xml version="1.0" encoding="utf-8"?>
<dataset id="t"><collection id="general">
  <doc id="suite" testsuite="x">
    <src lang="de"><p><seg id="1">Probe</seg></p></src>
    <hyp system="one" language="en"><p><seg id="1">Test</seg></p></hyp>
  </doc>
  <doc id="news">
    <src lang="de"><p><seg id="1">Tom &amp; Ida</seg><seg id="2">Ende</seg></p></src>
    <ref lang="en" translator="A"><p><seg id="1">Tom &amp; Ida</seg><seg id="2">End</seg></p></ref>
    <ref lang="en" translator="B"><p><seg id="1">Tom and Ida</seg><seg id="2">The end</seg></p></ref>
    <hyp system="one" language="en"><p><seg id="1">Tom, Ida</seg><seg id="2"/></p></hyp>
    <hyp system="two" language="en"><p><seg id="2">Fin</seg><seg id="1">Ida</seg></p></hyp>
  </doc>
</collection></dataset>
"""
SGML = """<refset setid="t" srclang="any" trglang="English">
<DOC sysid="ref" docid="a/1"><hl><seg id="1"> S&P < 500 &amp;lt; </seg></hl></DOC>
<doc sysid=ref docid='b'>
<p><seg id=1>It
fell.</seg></p>
</doc>
</refset>
"""


def test_one_xml_file_gives_source_references_systems_documents_and_languages(write, caplog):
    path = write("set.xml", XML)
    assert read_corpus([path], [path], path) == Corpus(
        {f"{path}:one": ["Tom, Ida", ""], f"{path}:two": ["Ida", "Fin"]},
        [["Tom & Ida", "End"], ["Tom and Ida", "The end"]],
        ["Tom & Ida", "Ende"],
        ["news", "news"],
        "de",
        "en",
    )
    assert "Left out 1 of the documents, such as 'suite'" in caplog.text


def test_plain_lines_may_cover_the_whole_source_or_only_what_has_references(write):
    path = write("set.xml", XML)
    corpus = read_corpus([write("all", "x\na\nb\n"), write("kept", "a\nb\n")], [path], path)
    assert list(corpus.translations.values()) == [["a", "b"], ["a", "b"]]


def test_sgml_with_bare_ampersands_and_unquoted_attributes(write):
    corpus = read_corpus([write("t", "a\nb\n")], [write("ref.sgm", SGML)])
    assert corpus.references == [["S&P < 500 &lt;", "It fell."]]
    assert (corpus.document_ids, corpus.target_language) == (["a/1", "b"], None)


@pytest.mark.parametrize(
    ("translation", "reference", "message"),
    [
        ("a\nb\nc\n", "a\nb\n", r"output has 3 lines, but \S+ref has 2"),
        ("a\n", SGML, r"output has 1 line, but \S+ref has 2"),
        ("a\n", "\n", r"ref is empty"),
        (
            XML.replace('<seg id="2">Fin</seg>', ""),
            XML,
            r"two \(1 segments\) lacks segment 2 of document 'news'",
        ),
        (XML.replace('"2">Fin', '"1">Fin'), XML, r"segment 1 of document 'news' twice"),
        (XML.replace("hyp", "other"), XML, r"no system output"),
        (XML, XML.replace('"en" translator="B"', '"fr" translator="B"'), r"several languages: en, fr.*--to"),
        (XML, XML.replace("</doc>", "", 1), r"ref, line \d+.*malformed"),
        ("a\nb\n", SGML.replace("</seg></hl>", ""), r"ref, line 2: <seg> is not closed"),
    ],
)
def test_faults_name_the_file_and_the_place(write, translation, reference, message):
    with pytest.raises(TermsteadyError, match=message):
        read_corpus([write("output", translation)], [write("ref", reference)])


def test_an_external_entity_is_not_loaded(write):
    doctype = f'<!DOCTYPE dataset [<!ENTITY e SYSTEM "{write("private", "x").as_uri()}">]><dataset'
    path = write("set.xml", XML.replace("<dataset", doctype).replace("End<", "&e;<"))
    with pytest.raises(TermsteadyError, match="external entity"):
        read_corpus([path], [path])


def test_only_line_ends_end_lines_and_a_file_given_twice_is_scored_twice(write):
    path = write("t", "\ufeffa\u2028b\r\n\r\nc")
    assert list(read_corpus([path, path]).translations.values()) == [["a\u2028b", "", "c"]] * 2


def test_a_corpus_built_in_python_is_checked_too():
    with pytest.raises(TermsteadyError, match="reference 1 has 2 lines, but t has 1"):
        Corpus({"t": ["a"]}, [["a", "b"]])
    with pytest.raises(TermsteadyError, match="not as one string"):
        Corpus({"t": ["a"]}, ["a"])
