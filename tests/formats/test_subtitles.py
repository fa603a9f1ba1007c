import pytest

from termsteady.document import OPAQUE
from termsteady.errors import TermsteadyError

CUE = "1\n00:00:01,000 --> 00:00:02,500\n"
EVENTS = "[Events]\nFormat: Layer, Start, End, Name, Text\n"


def cues(file):
    return [(segment.text, segment.time) for segment in file.segments]


def test_a_bom_and_crlf_are_read_and_kept(bench):
    content = "\ufeff" + f"{CUE}Mirra\n".replace("\n", "\r\n")
    assert cues(bench.read("a.srt", content)) == [("Mirra", (1, 2.5))]
    assert bench.fixed("a.srt", content) == content.replace("Mirra", "Mira")


def test_srt_as_people_write_it(bench):
    content = (
        f"{CUE}{{\\an8}}<i>Mir</i>ra\n\nran.\n2\n0:1:2.5 --> 01:00:00,000 X1:5\n1984\n\n"
        "3\n00:00:03,000 --> 00:00:04,000\n\n4\n00:00:05,000 --> 00:00:06,000\n<Level up!> at 10:30\n42"
    )
    assert cues(bench.read("a.srt", content)) == [
        ("Mirra ran.", (1, 2.5)),
        ("1984", (62.5, 3600)),
        ("", (3, 4)),
        ("<Level up!> at 10:30 42", (5, 6)),
    ]


def test_merged_cues_keep_their_own_times(bench):
    content = f"{CUE}One and two.\n\n2\n00:00:09,000 --> 00:00:10,000\nThree."
    assert [time for _, time in cues(bench.read("a.srt", content))] == [(1, 2.5), (9, 10)]


@pytest.mark.parametrize("codec", ["utf-8", "gb18030"])
def test_chinese_subtitles_read_the_same_in_either_encoding(bench, codec):
    assert bench.texts("a.srt", f"{CUE}風來了。".encode(codec), encoding="gb18030") == ["風來了。"]


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        ("saw Lu\nQing go", "Lu Qing", "Loo Ching", "saw Loo\nChing go"),
        ("Ida Maria\nBrandt", "Ida Maria Brandt", "Ina Marie Brant", "Ina Marie\nBrant"),
        ("saw Lu\nQing.", "Lu Qing", "Luqing", "saw\nLuqing."),
        ("Lu\nQing went", "Lu Qing", "Luqing", "Luqing\nwent"),
        ("<i>a Lu</i>\n<i>Qing</i>", "Lu Qing", "Lu Xiao Qing", "<i>a Lu</i>\n<i>Xiao Qing</i>"),
        ("然后诺\n娜走了", "诺娜", "挪拉拉", "然后挪\n拉拉走了"),
    ],
)
def test_a_wrapped_name_is_fixed_and_the_break_stays(bench, before, old, new, after):
    assert bench.fixed("a.srt", CUE + before, old, new) == CUE + after


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("Lu\nQing", "Lu Qing", "Luqing"),
        ("是诺\n娜\n吗", "诺娜", "诺"),
        ("Mirra", "Mirra", "<i>"),
        ("Mirra", "Mirra", "a --> b"),
    ],
)
def test_a_fix_that_would_break_the_cue_is_not_editable(bench, text, old, new):
    assert bench.editable("a.srt", CUE + text, old, new) == [False]


def test_webvtt_has_notes_names_voices_and_references(bench):
    content = (
        "WEBVTT Mirra\n\nMirra\n00:01.000 --> 00:02.000 line:0\n<v Mirra>NAME<00:01.500> &amp; I\n\n"
        "NOTE Mirra\n\n00:03.000 --> 00:04.000\n<ruby>Mirra<rt>m</rt></ruby> NAME\n"
    )
    given = content.replace("NAME", "Mirra")
    assert cues(bench.read("a.vtt", given)) == [("Mirra & I", (1, 2)), ("Mirra Mirra", (3, 4))]
    assert bench.fixed("a.vtt", given, new="M<a") == content.replace("NAME", "M&lt;a")


def test_ass_has_overrides_comments_and_drawings(bench):
    content = (
        f"{EVENTS}Comment: 0,0:00:00.00,0:00:01.00,Mirra,Mirra\n"
        "Dialogue: 0,0:00:01.00,0:00:02.50,Mirra,"
        "{\\fnMirra}NAME, go\\Non\\hnow{\\p1}m 0 0{\\c}l 1 1{\\p0}NAME\n"
    )
    given = content.replace("NAME", "Mi{\\k5}rra")
    assert cues(bench.read("a.ass", given)) == [(f"Mirra, go on\xa0now{OPAQUE}Mirra", (1, 2.5))]
    assert bench.fixed("a.ass", given) == content.replace("NAME", "Mi{\\k5}ra")
    assert bench.editable("a.ass", given, new="{M}") == [False, False]


def test_a_cue_without_text_is_still_a_cue(bench):
    assert bench.texts("a.ass", f"{EVENTS}Dialogue: 0,0:00:01.00,0:00:02.50,,") == [""]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.srt", f"{CUE}a\n\n2\n00:00:03,000 --> 00:00:\nb", "line 6: cannot read"),
        ("a.srt", f"{CUE}a\n\n2\n00：00：03，000 → 00：00：04，000\nb", "line 6: cannot read"),
        ("a.srt", "Just prose.", "holds no cues"),
        ("a.ass", "Just prose.", "holds no cues"),
        ("a.ass", f"{EVENTS}Dialogue: 0,0:00:01.00,Mirra", "line 3: this Dialogue"),
    ],
)
def test_broken_subtitles_are_refused(bench, name, content, message):
    with pytest.raises(TermsteadyError, match=message):
        bench.read(name, content)
