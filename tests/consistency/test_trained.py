from hypothesis import given
from hypothesis import strategies as st

from termsteady.consistency.linked import Linked
from termsteady.consistency.trained import rewrite
from termsteady.document import edited
from termsteady.languages import language
from termsteady.languages.text import Text

WORDS = st.lists(st.sampled_from(["Mira", "Mirra", " ", " ", "ran", ".", "米", "拉"]), max_size=12).map(
    "".join
)


class Says:
    def __init__(self, text):
        self.text = text

    def rewrite(self, draft, forks):
        return [self.text]


@given(WORDS.filter(bool), WORDS)
def test_the_edits_of_a_rewrite_give_the_models_text(old, new):
    draft = Text([old], language("en"))
    edits = list(rewrite(Linked(draft, draft, []), Says(new)))
    assert edited(old, edits) == new
    assert all(edit.start < edit.end for edit in edits)
