import pytest
from hypothesis import given
from hypothesis import strategies as st

from termsteady.consistency.lattice import Fork, Path, cut
from termsteady.errors import TermsteadyError
from termsteady.languages import language
from termsteady.languages.text import Text
from termsteady.neural.drafts import Draft
from termsteady.neural.models.layout import Side
from termsteady.neural.settings import LatticeSettings, VocabularySettings
from termsteady.neural.tokens import CLOSE, OPEN, Tokens
from termsteady.neural.vocabulary import Spelling, Vocabularies, Vocabulary, learn_pieces
from termsteady.packing import pack

PIECES = learn_pieces([" a sandstorm came the dust storm ended 沙尘暴"] * 9, 400)


def vocabularies(target="en", **settings):
    spellings = (Spelling(VocabularySettings(**settings), code) for code in ("zh", target))
    return Vocabularies(*(Vocabulary(PIECES, spelling) for spelling in spellings))


@pytest.mark.parametrize("trigger", [True, False])
def test_the_lattice_of_the_sandstorm_example(trigger):
    draft, both = Text(["a sandstorm came", "the dust storm ended"], language("en")), vocabularies()
    paths = [Path("sandstorm", 2 / 3), Path("dust storm", 1 / 3)]
    cuts = cut(draft, [Fork((1, 2), "沙尘暴", paths), Fork((4, 6), "沙尘暴", paths)])
    lattice = Tokens.joined([Draft.of(part, both).lattice(LatticeSettings(trigger=trigger)) for part in cuts])
    side = Side.of([lattice], "cpu")
    names = [{OPEN: "<s>", CLOSE: "</s>"}.get(id) or both.target.decode([id]) for id in side.ids.tolist()]
    rows = list(zip(names, side.positions.tolist(), side.weights.tolist(), side.groups.tolist(), strict=True))
    expected = [
        ("<s>", 0, 1, 1),
        ("a", 1, 1, 1),
        *[("沙尘暴", 2, 1, 1)] * trigger,
        ("sandstorm", 2, pytest.approx(2 / 3), 1),
        ("dust", 2, pytest.approx(1 / 3), 1),
        ("storm", 3, pytest.approx(1 / 3), 1),
        ("came", 4, 1, 1),
        ("</s>", 5, 1, 1),
        ("<s>", 6, 1, 2),
    ]
    assert rows[: len(expected)] == expected


@pytest.mark.parametrize("moses", [False, True])
@pytest.mark.parametrize(
    ("code", "text", "spans"),
    [
        ("en", '"Mira\'s xqzx," said Paris-based Mira Lee.', [(1, 2), (7, 8), (10, 11), (11, 12)]),
        ("zh", "昨天，北京下雨了。", [(2, 3)]),
    ],
)
def test_the_drafts_own_paths_spell_the_draft(moses, code, text, spans):
    draft, both = Text([text], language(code)), vocabularies(code, moses=moses, lowercase=moses)
    (part,) = cut(draft, [Fork(span, "x", [Path(draft.surface(*span), 1)]) for span in spans])
    ids = Draft.of(part, both).lattice(LatticeSettings(trigger=False)).ids.tolist()
    assert ids == [OPEN, *both.target.encode(text), CLOSE]


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="▁")))
def test_any_text_survives_but_for_its_spacing(text):
    vocabulary = vocabularies().target
    assert vocabulary.decode(vocabulary.encode(text)) == " ".join(text.split())


@pytest.mark.parametrize(
    ("code", "text", "spelt"),
    [
        ("en", "Don't, R & D (now).", " don 't , r & d ( now ) ."),
        ("zh", "我们喜欢new phone。", " 我们 喜欢 new phone 。"),
    ],
)
def test_moses_and_lowercasing(code, text, spelt):
    spelling = Spelling(VocabularySettings(moses=True, lowercase=True), code)
    assert spelling.apply(text) == spelt
    assert spelling.undo(spelt) == text.lower()


def test_a_vocabulary_too_small_for_the_alphabet_says_what_is_needed():
    with pytest.raises(TermsteadyError, match=r"vocabulary.size is 280, .* need 36\d"):
        learn_pieces([chr(0x4E00 + index) for index in range(100)], 280)


@given(st.lists(st.integers(1, 12)), st.integers(0, 10))
def test_packing_is_greedy_and_loses_nothing(sizes, limit):
    runs = list(pack(sizes, int, limit))
    assert [size for run in runs for size in run] == sizes
    assert all(sum(run) <= limit or len(run) == 1 for run in runs)
    assert all(sum(runs[index]) + runs[index + 1][0] > limit for index in range(len(runs) - 1))
