import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsteady.consistency.terms import find_terms
from termsteady.languages import language
from termsteady.languages.text import Text

WORDS = st.sampled_from(
    ["米", "拉", "哈", "灯塔", "ミラ", " Mira", " lamp", " the", "'s", "-", "。", " ", "\n", "é"]
)
SEGMENTS = st.lists(st.lists(WORDS, max_size=12).map("".join), max_size=5)
CODES = pytest.mark.parametrize("code", ["zh", "ja", "en", "fr"])


@CODES
@given(SEGMENTS)
def test_words_tile_their_segments_however_many_are_split_at_once(code, segments):
    rules = language(code)
    assert rules.words(segments) == [[word.text for word in rules.split(segment)] for segment in segments]
    text = Text(segments, rules)
    for number, segment in enumerate(segments):
        assert "".join(text.words(number)) == "".join(segment.split())
    for word, lexeme in enumerate(text.lexemes):
        assert segments[text.segment_of[word]].startswith(lexeme.text, text.starts[word])


@CODES
@given(SEGMENTS)
def test_search_finds_every_run_of_words_in_order(code, segments):
    text = Text(segments, language(code))
    for start in range(len(text.keys)):
        for end in range(start + 1, min(start + 4, text.firsts[text.segment_of[start] + 1]) + 1):
            if text.keys[start] and text.keys[end - 1]:
                places = text.find(text.key(start, end))
                assert (start, end) in text.within(places, text.segment_of[start])
                assert places == sorted(places)
                assert all(text.key(start, end) in text.key(*place) for place in places)


@CODES
@given(SEGMENTS)
def test_a_term_repeats_and_never_crosses_a_segment(code, segments):
    text = Text(segments, language(code))
    for term in find_terms(text):
        assert len(term.spans) > 1
        assert term.spans == sorted(set(term.spans))
        assert all(text.segment_of[start] == text.segment_of[end - 1] for start, end in term.spans)
