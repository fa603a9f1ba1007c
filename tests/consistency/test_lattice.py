from hypothesis import given
from hypothesis import strategies as st

from termsteady.consistency.chains import Guess
from termsteady.consistency.lattice import Fork, Path, cut, flatten, forks, leftmost
from termsteady.consistency.selection import chains_to_check
from termsteady.languages import language
from termsteady.languages.text import Text

DRAFT = Text(["a sandstorm came", "the dust storm ended", "sandstorms recur"], language("en"))


def sandstorm_forks(spans):
    source = Text(["沙尘暴来了", "沙尘暴停止", "沙尘暴频发"], language("zh"))
    (chain,) = chains_to_check(source, everyday=True)
    for mention, span in zip(chain.mentions, spans, strict=True):
        mention.take(span and Guess(span, DRAFT.key(*span), 1.0))
    return forks([chain], source, DRAFT)


def test_every_rendering_of_a_trigger_is_a_fork_that_keeps_its_own_spelling():
    assert sandstorm_forks([(1, 2), (4, 6), (7, 8)]) == [
        Fork(span, "沙尘暴", [Path(spelling, 2 / 3), Path("dust storm", 1 / 3)])
        for span, spelling in [((1, 2), "sandstorm"), ((4, 6), "sandstorm"), ((7, 8), "sandstorms")]
    ]


def test_inflection_and_empty_renderings_make_no_fork():
    assert sandstorm_forks([(1, 2), None, (7, 8)]) == []


def test_the_leftmost_of_overlapping_forks_stays():
    found = [Fork(span, "", []) for span in [(2, 4), (1, 3), (3, 5), (1, 2)]]
    assert [fork.span for fork in leftmost(found)] == [(1, 3), (3, 5)]


def test_cutting_keeps_the_text_around_the_forks():
    draft = Text(["“Mira's  cat” saw Myra", "", "Nobody"], language("en"))
    found = [Fork(span, "", []) for span in [(1, 2), (3, 4), (6, 7)]]
    assert cut(draft, found) == [(["“", "'s  ", "” saw ", ""], found), ([""], []), (["Nobody"], [])]


@given(st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=4), min_size=1, max_size=6))
def test_a_position_is_the_longest_distance_from_the_start(lengths):
    stretches = [[([(i, step) for step in range(n)], 1.0) for n in paths] for i, paths in enumerate(lengths)]
    edges = list(flatten(stretches))
    assert len(edges) == sum(map(sum, lengths))
    for (stretch, step), position, _ in edges:
        assert position == sum(map(max, lengths[:stretch])) + step
