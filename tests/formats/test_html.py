import pytest

from termsteady.document import OPAQUE
from termsteady.errors import TermsteadyError

both = pytest.mark.parametrize("name", ["a.html", "a.xhtml"])


@both
@pytest.mark.parametrize(
    ("body", "seen"),
    [
        ("Mirra ran.<br/>She fell.", ["Mirra ran.", "She fell."]),
        ("<div>a<p>b</p>c</div><ul><li>d</li><li>e</li></ul>", ["a", "b", "c", "d", "e"]),
        ("<p>\n  <b>M</b>ir<!-- x -->ra \r\n  Bran&shy;dt&nbsp;&#x4e2d;</p>", ["Mirra Brandt\xa0中"]),
        ('Mirra<a href="n.xhtml#a"><sup>4</sup></a>', ["Mirra_"]),
        ('Mirra<sup><a href="#a">b</a></sup> 1<sup>st</sup> oar<span>420</span>', ["Mirra_ 1st oar_"]),
        ('Mir<span epub:type="pagebreak">12</span>ra', ["Mirra"]),
        ("<ruby>千<rt>ち</rt>春<rp>(</rp><rt>はる</rt><rp>)</rp></ruby>が来た", ["千春が来た"]),
        ("<p>诺\n娜说\nOK</p><p>김\n민수</p>", ["诺娜说 OK", "김 민수"]),
        ('a <code>Mirra</code><img alt="Mirra"/><script>Mirra</script><pre>Mirra</pre>', ["a __"]),
        ("See http://example.test/?a=1&amp;Mirra now", ["See _ now"]),
    ],
)
def test_text_reads_as_a_browser_shows_it(bench, name, body, seen):
    assert bench.texts(name, f"<body>{body}</body>") == [text.replace("_", OPAQUE) for text in seen]


@both
@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ('<p title="Mirra"><b>M</b>irra</p>', "Mirra", "Mira", '<p title="Mirra"><b>M</b>ira</p>'),
        ("<p><b>M</b>irra</p>", "Mirra", "Norah", "<p><b>N</b>orah</p>"),
        ("<p><i>Ann</i>, no</p>", "Ann", "Anna", "<p><i>Anna</i>, no</p>"),
        ("<p>a <i>Ann</i></p>", "Ann", "JoAnn", "<p>a <i>JoAnn</i></p>"),
        ("<p>Ren&eacute;e &amp; Zo&#235;</p>", "Zoë", "Zoey", "<p>Ren&eacute;e &amp; Zoey</p>"),
        ("<p>Mirra</p>", "Mirra", "<Level up!> A & B", "<p>&lt;Level up!&gt; A &amp; B</p>"),
        ("<p>然后诺\n  娜走了</p>", "诺娜", "挪拉", "<p>然后挪\n  拉走了</p>"),
    ],
)
def test_only_the_changed_letters_change(bench, name, before, old, new, after):
    assert bench.fixed(name, before, old, new) == after


@both
def test_ruby_and_untranslatable_text_is_read_but_not_edited(bench, name):
    body = '<p><ruby>Mirra<rt>m</rt></ruby> <span translate="no">Mirra</span> Mirra</p>'
    assert bench.editable(name, body) == [False, False, True]


def test_html_may_leave_elements_open(bench):
    page = "<title>T</title>" + "<P><font size=2><b>AT&T &copy 1 < 2" * 300 + "<ruby>千<rt>ち</ruby>春"
    assert bench.texts("a.htm", page) == ["T", *["AT&T © 1 < 2"] * 299, "AT&T © 1 < 2千春"]


@pytest.mark.parametrize(
    ("name", "head"),
    [("a.html", '<meta charset="gb2312">'), ("a.xhtml", '<?xml version="1.0" encoding="GBK"?>')],
)
@pytest.mark.parametrize("codec", ["gbk", "utf-8"])
def test_a_declared_encoding_is_used_unless_the_file_was_saved_again(bench, name, head, codec):
    fixed = bench.fixed(name, f"{head}<p>風诺娜</p>".encode(codec), "诺娜", "诺拉")
    assert fixed == f"{head}<p>風诺拉</p>".encode(codec)


@both
def test_deep_nesting_is_refused(bench, name):
    with pytest.raises(TermsteadyError, match="line 1: the markup nests more than 200 deep"):
        bench.read(name, "<div>" * 5000 + "a" + "</div>" * 5000)


@pytest.mark.parametrize("content", ["<p>\n<b>a</p>", "<p>\nA & B</p>", "<p>\n&unheard;</p>", "<p>\ncut off"])
def test_malformed_xml_is_refused_with_its_line(bench, content):
    with pytest.raises(TermsteadyError, match=r"a\.xhtml, line 2, column \d+: malformed XML"):
        bench.read("a.xhtml", content)


def test_external_entities_are_never_loaded(bench):
    other = bench.save("other.txt", "elsewhere")
    with pytest.raises(TermsteadyError, match="external entity"):
        bench.read("a.xhtml", f'<!DOCTYPE p [<!ENTITY e SYSTEM "{other.as_uri()}">]><p>a &e;</p>')


def test_an_external_dtd_is_not_loaded(bench):
    dtd = bench.save("other.dtd", '<!ENTITY e "elsewhere">')
    with pytest.raises(TermsteadyError, match="&e; is not defined"):
        bench.read("a.xhtml", f'<!DOCTYPE p SYSTEM "{dtd.as_uri()}"><p>a &e;</p>')


def test_entities_do_not_expand_into_one_another(bench):
    page = '<!DOCTYPE p [<!ENTITY a "Mirra"><!ENTITY b "&a;&a;">]><p>&a; &b;</p>'
    assert bench.texts("a.xhtml", page) == [f"Mirra {OPAQUE}"]
    assert bench.editable("a.xhtml", page) == [False]
