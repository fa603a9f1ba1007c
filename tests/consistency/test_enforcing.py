"""A glossary outranks the chooser."""

import pytest

from termsteady import glossary
from termsteady.glossary import Entry

DRIFT = """
    米拉打开了窗户。 | Mira opened the window.
    老师把书递给米拉。 | The teacher handed the book to Mira.
    这是米拉的猫。 | This is Mirra's cat.
"""


@pytest.mark.parametrize(
    ("languages", "entries", "row", "expected"),
    [
        ("en-zh", "Nora,诺拉", "Then Nora left. | 然后诺娜走了。", "然后诺拉走了。"),
        ("zh-en", "沈舟,Shen Zhou", "沈舟没动。 | Chen Chou did not move.", "Shen Zhou did not move."),
        (
            "zh-en",
            "沈舟,Boat",
            "沈舟山上有房子。 | Shen Zhou has a house on the hill.",
            "Boat has a house on the hill.",
        ),
        ("zh-en", "伊尔玛,Irma", "这是一首伊尔玛的歌。 | This is a Yelma song.", "This is an Irma song."),
        ("zh-en", "卢卡,Luca", "那是卢卡的狗。 | That is Roukas' dog.", "That is Luca's dog."),
        ("de-en", "Ventil,valve", "Öffnen Sie beide Ventile. | Open both vents.", "Open both valves."),
        ("de-en", "Ventil,valve", "Ventile sind teuer. | Vents are expensive.", "Valves are expensive."),
        ("en-ru", "Torvin,Торвин", "I spoke with Torvin. | Я говорил с Торвеном.", "Я говорил с Торвином."),
        (
            "en-zh",
            "Brandt,布兰特",
            "Ida Brandt was a doctor. | 伊达·勃兰特是一名医生。",
            "伊达·布兰特是一名医生。",
        ),
    ],
)
def test_an_entry_applies_to_a_single_mention(run, languages, entries, row, expected):
    assert run(languages, row, entries).repaired == [expected]


@pytest.mark.parametrize(
    ("languages", "entries", "row"),
    [
        ("en-de", "log,Protokoll", "Open the log-in page. | Öffnen Sie die Anmeldeseite."),
        ("en-de", "valve,Ventil", "Check the seal of the valve. | Prüfen Sie die Dichtung des Ventils."),
        ("en-de", "valve,Ventil", "We work with valves. | Wir arbeiten mit Ventilen."),
        ("en-de", "valve,Ventil", "Open the safety valve. | Öffnen Sie das Sicherheitsventil."),
        (
            "en-de",
            "power,Leistung\npower cord,Netzkabel,Stromkabel",
            "Unplug the power cord. | Ziehen Sie das Stromkabel ab.",
        ),
        ("en-zh", "Will,威尔", "Will you come? I will wait. | 你会来吗？我会等你。"),
        ("zh-en", "林,Lin", "森林很大。 | The forest is large."),
        ("zh-en", "米拉,Mira", "米拉笑了。 | She laughed."),
        ("zh-en", "伊朗,Iran", "伊朗政府拒绝了。 | The Iranian government refused."),
    ],
)
def test_no_false_alarm(run, languages, entries, row):
    assert run(languages, row, entries).findings == []


def test_a_steady_but_unwanted_name_is_renamed(run):
    result = run("zh-en", DRIFT, "米拉,Mirabel")
    assert result.repaired == [
        "Mirabel opened the window.",
        "The teacher handed the book to Mirabel.",
        "This is Mirabel's cat.",
    ]


def test_the_minority_wins_if_the_glossary_says_so(run):
    assert [edit.replacement for edit in run("zh-en", DRIFT, "米拉,Mirra").edits] == ["Mirra"] * 2


@pytest.mark.parametrize("entries", ["米拉,,,yes", "米拉,Mira,Mirra"])
def test_a_term_can_be_left_alone_or_allowed_its_variants(run, entries):
    assert run("zh-en", DRIFT).edits
    assert run("zh-en", DRIFT, entries).findings == []


def test_a_word_whose_gender_may_differ_is_reported_and_not_edited(run):
    result = run("en-de", "Open the valve. | Öffnen Sie die Klappe.", "valve,Ventil")
    assert (len(result.findings), result.edits) == (1, [])


def test_saving_lists_steady_names_too_and_keeps_the_users_decision(run, tmp_path):
    rows = (
        DRIFT
        + "沈舟坐在桌边。 | Shen Zhou sat at the table.\n有人在叫沈舟。 | Someone was calling Shen Zhou."
    )
    path = tmp_path / "saved.csv"
    run("zh-en", rows, save_glossary=path)
    assert glossary.read(path, ("zh", "en")) == [Entry("米拉", "Mira"), Entry("沈舟", "Shen Zhou")]
    path.write_bytes(path.read_bytes().replace(b"Mira", b"Myra"))
    run("zh-en", rows, save_glossary=path)
    assert glossary.read(path, ("zh", "en")) == [Entry("米拉", "Myra"), Entry("沈舟", "Shen Zhou")]
