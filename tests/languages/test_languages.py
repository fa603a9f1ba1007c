import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsteady import TermsteadyError
from termsteady.languages import language
from termsteady.languages.base import Slot
from termsteady.languages.detect import detect

SENTENCES = {
    "zh": "她每天晚上都去灯塔。",
    "ja": "彼女は毎晩灯台へ行きます。",
    "en": "She goes to the lighthouse every evening.",
    "de": "Sie geht jeden Abend zum Leuchtturm.",
    "fr": "Elle va au phare tous les soirs.",
    "es": "Ella va al faro todas las noches.",
    "ru": "Она каждый вечер ходит на маяк.",
    "pl": "Ona chodzi do latarni każdego wieczoru.",
    "ko": "그녀는 매일 저녁 등대에 간다.",
}


@pytest.mark.parametrize("code", SENTENCES)
def test_detection(code):
    assert detect(["", SENTENCES[code]]).code == code


@pytest.mark.parametrize("tag", ["zh", "ZH", "zh-TW", "zh_Hant_HK"])
def test_region_and_case_do_not_matter(tag):
    assert language(tag) is language("zh")


@pytest.mark.parametrize(("tag", "advice"), [("Chinese", "ISO 639-1"), ("jp", "is ja")])
def test_a_wrong_code_gets_advice(tag, advice):
    with pytest.raises(TermsteadyError, match=advice):
        language(tag)


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("zh", "銀行體系很穩定，Müller說", "銀行 體系 很 穩定 ， Müller 說"),
        ("ja", "トルヴィンは灯台へ行った", "トルヴィン は 灯台 へ 行っ た"),
        ("en", "O'Brien's dog, in Xi'an", "O'Brien 's dog , in Xi'an"),
        ("fr", "l'homme qu'Irma aime", "l' homme qu' Irma aime"),
        ("hi", "वह किताब पढ़ती है", "वह किताब पढ़ती है"),
    ],
)
def test_splitting(code, text, words):
    assert [word.text for word in language(code).split(text)] == words.split()


@given(st.sampled_from([*SENTENCES, "th"]), st.text())
def test_words_are_the_text_in_order_less_its_spaces(code, text):
    words = language(code).split(text)
    assert all(text[word.start : word.start + len(word.text)] == word.text for word in words)
    assert "".join("".join(word.text for word in words).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("code", "one", "other", "function_word"),
    [
        ("en", "sandstorm", "Sandstorms", "the"),
        ("de", "Ventil", "Ventilen", "des"),
        ("fr", "cheval", "chevaux", "l’"),
        ("es", "faro", "faros", "los"),
        ("ru", "лодка", "лодкой", "на"),
        ("zh", "銀行", "银行", "的"),
        ("ja", "走っ", "走る", "は"),
    ],
)
def test_keys(code, one, other, function_word):
    rules = language(code)
    assert rules.key(one) == rules.key(other) != ""
    assert rules.key(function_word) == rules.key("42") == ""


@pytest.mark.parametrize(
    ("code", "marked", "new", "expected"),
    [
        ("en", "the [Brants] left", ["Brandt"], "the Brandts left"),
        ("en", "An [Elma] song", ["Yelma"], "A Yelma song"),
        ("en", "[Lukas]' dog", ["Luca"], "Luca's dog"),
        ("en", "'Ask [Lukas]' he said", ["Luca"], None),
        ("de", "[Mirras] Haus", ["Mira"], "Miras Haus"),
        ("de", "dass der [Langmarsch] begann", ["Langen Marsch"], None),
        ("fr", "le chat d’[Irma]", ["Mira"], "le chat de Mira"),
        ("fr", "vers l'[Orvan]", ["Torvan"], None),
        ("ru", "думал о [Мирре]", ["Ирма", "Ирмы"], "думал об Ирме"),
        ("ru", "пришёл [Мирр]", ["Мира"], None),
        ("ru", "с [Torvin]", ["Торвин"], None),
        ("pl", "z [Torwenem]", ["Torvin"], None),
        ("pl", "z [Torwenem]", ["Torvin", "Torvinem"], "z Torvinem"),
        ("zh", "去 [Al]'s 看看", ["艾尔"], None),
    ],
)
def test_a_name_fits_its_slot_or_is_refused(code, marked, new, expected):
    rules, slot = language(code), Slot(*marked.replace("]", "[").split("["))
    form = rules.inflect(slot, [slot.text], new, is_name=True)
    joined = form and rules.join(slot, form)
    assert (joined and "".join(joined)) == expected
