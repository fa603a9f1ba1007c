import pytest

from termsteady.document import OPAQUE
from termsteady.errors import TermsteadyError


def xliff1(units):
    file = f'<file source-language="zh" target-language="en-US"><body>{units}</body></file>'
    return f'<xliff version="1.2">{file}</xliff>'


def xliff2(units):
    return f'<xliff version="2.0" srcLang="zh" trgLang="en"><file>{units}</file></xliff>'


def unit(target, attributes="", more=""):
    return f'<trans-unit id="u" {attributes}><source>Mirra</source>{target}{more}</trans-unit>'


def tmx(*units, source="en"):
    body = "".join(
        "<tu>"
        + "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in variants.items())
        + "</tu>"
        for variants in units
    )
    return f'<tmx><header srclang="{source}"/><body>{body}</body></tmx>'


def pairs(file):
    return [(source.text, target.text) for source, target in zip(file.sources, file.segments, strict=True)]


def test_only_the_target_changes_and_placeholders_stay(bench):
    target = '<target><x id="1"/>NAME <g id="2">waits</g></target>'
    content = xliff1(unit(target, more="<alt-trans><target>Mirra</target></alt-trans><note>Mirra</note>"))
    file = bench.read("a.xlf", content.replace("NAME", "Mirra"))
    assert (pairs(file), file.languages) == ([("Mirra", f"{OPAQUE}Mirra waits")], ("zh", "en-US"))
    assert bench.fixed("a.xlf", content.replace("NAME", "Mirra")) == content.replace("NAME", "Mira")


def test_sdl_segments_are_paired_by_marker_and_edited_inside_it(bench):
    content = xliff1(
        '<trans-unit id="u"><source>AB</source><seg-source><mrk mtype="seg" mid="3">A</mrk>'
        '<g id="1"><mrk mtype="seg" mid="4_x0020_a">B</mrk></g><mrk mtype="seg" mid="5">C</mrk></seg-source>'
        '<target><g id="1"><mrk mtype="seg" mid="4_x0020_a">Mirra</mrk></g>'
        '<mrk mtype="seg" mid="3">NAME<mrk mtype="x-sdl-deleted">Mirra</mrk></mrk></target>'
        '<sdl:seg-defs><sdl:seg id="3"/><sdl:seg id="4 a" locked="true"/></sdl:seg-defs></trans-unit>'
    )
    given = content.replace("NAME", "Mirra")
    assert pairs(bench.read("a.sdlxliff", given)) == [("A", "Mirra"), ("B", "Mirra"), ("C", "")]
    assert bench.fixed("a.sdlxliff", given) == content.replace("NAME", "Mira")


@pytest.mark.parametrize(
    "content",
    [
        xliff1(unit('<target state="final">Mirra</target>')),
        xliff1(unit('<target state="signed-off">Mirra</target>')),
        *(
            xliff1(unit("<target>Mirra</target>", a))
            for a in ('approved="yes"', 'translate="no"', 'mq:locked="locked"')
        ),
        xliff1(f'<group translate="no">{unit("<target>Mirra</target>")}</group>'),
        xliff2('<unit><segment state="final"><source>A</source><target>Mirra</target></segment></unit>'),
    ],
)
def test_locked_and_final_units_are_read_but_not_edited(bench, content):
    assert [segment.locked for segment in bench.read("a.xlf", content).segments] == [True]
    assert bench.fixed("a.xlf", content) == content


def test_protected_spans_reach_across_segments(bench):
    targets = ['Mirra <sm id="m" translate="no"/>Mirra', 'Mirra<em startRef="m"/> <pc id="1">Mir</pc>ra']
    segments = "".join(
        f"<segment><source>A</source><target>{target}</target></segment>" for target in targets
    )
    assert bench.editable("a.xlf", xliff2(f"<unit>{segments}</unit>")) == [True, False, False, True]
    assert bench.editable("a.xlf", xliff1(unit('<target><mrk mtype="protected">Mirra</mrk></target>'))) == [
        False
    ]


def test_native_code_is_not_text(bench):
    target = '<target><bpt id="1">&lt;b></bpt>M<ept id="1">&lt;/b></ept>irra<ph>Mirra</ph></target>'
    assert bench.texts("a.xlf", xliff1(unit(target))) == [f"Mirra{OPAQUE}"]


def test_cdata_takes_no_escapes(bench):
    content = xliff1(unit('<target><![CDATA[<a title="Mirra">A & Mirra</a>]]></target>'))
    assert bench.fixed("a.xlf", content, new="M & M") == content.replace("& Mirra", "& M & M")
    assert bench.editable("a.xlf", content, new="]]>") == [False]


def test_xliff_with_several_target_languages_needs_a_choice(bench):
    files = "".join(
        f'<file target-language="{tag}"><body>{unit(f"<target>{tag}</target>")}</body></file>'
        for tag in ("de-AT", "fr")
    )
    with pytest.raises(TermsteadyError, match=r"de-at, fr.*--to"):
        bench.read("a.xlf", f"<xliff>{files}</xliff>")
    assert bench.texts("a.xlf", f"<xliff>{files}</xliff>", languages=(None, "de")) == ["de-AT"]


def test_tmx_finds_its_two_languages_in_any_order_and_case(bench):
    file = bench.read("a.tmx", tmx({"DE-de": "Eins", "en-US": "One"}, {"EN-us": "Two"}).encode("utf-16"))
    assert (pairs(file), file.languages) == ([("One", "Eins"), ("Two", "")], ("en", "de-de"))


@pytest.mark.parametrize(
    ("languages", "pair"),
    [(("de", "zh-TW"), ("Tür", "門")), ((None, "de"), ("Door", "Tür")), (("zh_CN", "en"), ("门", "Door"))],
)
def test_a_multilingual_tmx_gives_the_chosen_languages(bench, languages, pair):
    content = tmx({"en": "Door", "de": "Tür", "zh-CN": "门", "zh-TW": "門"})
    assert pairs(bench.read("a.tmx", content, languages=languages)) == [pair]


@pytest.mark.parametrize("languages", [(None, None), ("en", "zh"), ("en", "fr"), ("en", "en")])
def test_an_unclear_choice_of_languages_lists_them(bench, languages):
    content = tmx({"en": "Door", "de": "Tür", "zh-CN": "门", "zh-TW": "門"})
    with pytest.raises(TermsteadyError, match=r"en, de, zh-cn, zh-tw.*--from and --to"):
        bench.read("a.tmx", content, languages=languages)


def test_naming_the_target_of_a_tmx_can_reverse_it(bench):
    assert pairs(bench.read("a.tmx", tmx({"en": "Door", "de": "Tür"}), languages=(None, "en"))) == [
        ("Tür", "Door")
    ]


PO = r"""msgid ""
msgstr "Language: ru_RU\n"
"Content-Type: text/plain; charset=CP1251\n"

#. Mirra
msgctxt "Mirra"
msgid "%d Mirra"
msgid_plural "%d Mirras"
msgstr[0] "%d \"Ми"
"рра\"\n"
msgstr[1] "%d\nМирра"

#~ msgid "Mirra"
#~ msgstr "Мирра"
msgid "Door"
msgstr ""
"""


def test_po_has_plurals_wrapped_strings_and_a_declared_encoding(bench):
    file = bench.read("a.po", PO.encode("cp1251"))
    assert file.languages == (None, "ru_RU")
    assert pairs(file) == [
        (f"{OPAQUE} Mirra", f'{OPAQUE} "Мирра"'),
        (f"{OPAQUE} Mirras", f"{OPAQUE} Мирра"),
        ("Door", ""),
    ]
    expected = PO.replace('"рра', r'"р\"а').replace("nМирра", r"nМир\"а")
    assert bench.fixed("a.po", PO.encode("cp1251"), "Мирра", 'Мир"а') == expected.encode("cp1251")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.po", 'msgid "a"\nmsgstr "b "c""', "line 2: malformed PO"),
        ("a.po", 'msgid "a"\nmsgid "b"\nmsgstr "c"', "line 2: malformed PO"),
        ("a.po", 'msgid "a"\nmsgstr "b"\nmsgid "c"', "line 3: malformed PO"),
        ("a.xlf", "<tmx/>", "is not XLIFF"),
        ("a.xlf", xliff1(""), "is empty"),
        ("a.tmx", "<xliff/>", "is not TMX"),
        ("a.tmx", tmx({"en": "Door"}), "holds no translations"),
    ],
)
def test_broken_files_are_refused(bench, name, content, message):
    with pytest.raises(TermsteadyError, match=message):
        bench.read(name, content)
