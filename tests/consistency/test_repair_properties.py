from dataclasses import replace
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from termsteady import Options, check_lines

EXAMPLES = Path(__file__).parents[2] / "examples"
SOURCE, DRAFT = ((EXAMPLES / f"lantern.{code}.txt").read_text("utf-8").splitlines() for code in ("zh", "en"))
OPTIONS = Options(source_language="zh", target_language="en")
SPELLINGS = {
    "Mira": ["Mira", "Mira", "Meera", "Myra", "米拉"],
    "Torvin": ["Torvin", "Torvin", "Thorvin", "Torwyn"],
    "Shen Zhou": ["Shen Zhou", "Shen Zhou", "Shen Zou", "Shin Zhou"],
}


@st.composite
def drafts(draw):
    lines = list(DRAFT)
    for name, spellings in SPELLINGS.items():
        lines = [
            line.replace(name, draw(st.sampled_from(spellings))) if name in line else line for line in lines
        ]
    return lines


@settings(max_examples=25)
@given(drafts())
def test_a_repair_is_repeatable_final_and_within_its_findings(draft):
    result = check_lines(SOURCE, draft, OPTIONS)
    assert result.edits
    assert check_lines(SOURCE, draft, replace(OPTIONS, cache=False)).findings == result.findings
    assert check_lines(SOURCE, result.repaired, OPTIONS).edits == []
    for finding in result.findings:
        for occurrence in (o for rendering in finding.renderings for o in rendering.occurrences if o.edit):
            segment, start, end = occurrence.source
            assert finding.term in SOURCE[segment][start:end]
            assert (occurrence.edit.segment, occurrence.edit.start, occurrence.edit.end) == occurrence.target


@settings(max_examples=10)
@given(drafts())
def test_reading_only_what_is_in_doubt_makes_the_edits_of_reading_everything(draft):
    everything = check_lines(SOURCE, draft, replace(OPTIONS, exhaustive=True))
    assert check_lines(SOURCE, draft, OPTIONS).edits == everything.edits


@settings(max_examples=40)
@given(
    st.sampled_from(["zh-en", "en-ja", "ru-de", "ko-fr", "th-es"]),
    st.lists(st.tuples(*[st.text("米拉ミラMira Торвин.,'-·́🙂\t1", max_size=14)] * 2), max_size=5),
)
def test_any_text_gives_edits_that_fit_their_segments(languages, rows):
    source, target = languages.split("-")
    options = Options(source_language=source, target_language=target, edit_above=0)
    result = check_lines([row[0] for row in rows], [row[1] for row in rows], options)
    assert len(result.repaired) == len(rows)
    for edit, following in zip(result.edits, [*result.edits[1:], None], strict=False):
        assert 0 <= edit.start < edit.end <= len(rows[edit.segment][1])
        assert not following or (edit.segment, edit.end) <= (following.segment, following.start)
