import pytest
from markdown_it import MarkdownIt

from termsteady.document import OPAQUE
from termsteady.errors import TermsteadyError

STORY = """---
title: Mirra
---
# NAME's day #

> 1. **NAME** and
>    NAME, see [NAME](Mirra.md "Mirra") and [NAME][Mirra].

NAME
====

| NAME | `Mirra` |
|---|---|
| a \\| NAME | NAME |

```
Mirra
```

    Mirra

<div title="Mirra">NAME</div>

NAME[^Mirra] ![Mirra](Mirra.png) <!-- Mirra --> [Mirra] [NAME said] $Mirra$ <kbd>Mirra</kbd>

[^Mirra]: NAME was here.

[Mirra]: Mirra.html
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_prose_is_fixed_and_nothing_else(bench, line_end):
    story = STORY.replace("\n", line_end)
    assert bench.fixed("a.md", story.replace("NAME", "Mirra")) == story.replace("NAME", "Mira")


@pytest.mark.parametrize(
    ("content", "seen"),
    [
        ("- **M**irra  \n  _Brandt_\\\n  ran\n- next", ["Mirra Brandt ran", "next"]),
        ("2 * 3 * 4, a_b_c, f**k, \\*x\\* &amp; $5 or $6", ["2 * 3 * 4, a_b_c, f**k, *x* & $5 or $6"]),
        ("a ``b ` c`` <https://example.test>", [f"a {OPAQUE} {OPAQUE}"]),
        ("[Skill: *Fire*] cast", ["[Skill: Fire] cast"]),
        ("<ruby>千春<rt>ちはる</rt></ruby>が\n来た", ["千春が来た"]),
        ("---\nIt began.\n\n---\nIt ended.", ["It began.", "It ended."]),
        ("\u3000\n\u3000诺娜", ["诺娜"]),
    ],
)
def test_text_reads_as_it_is_rendered(bench, content, seen):
    assert bench.texts("a.md", content) == seen


def test_a_fix_never_becomes_markup(bench):
    fixed = bench.fixed("a.md", "Mirra ran", new="# <b>*A*</b> &amp; [B](c) `d`")
    assert MarkdownIt().render(fixed) == "<p># &lt;b&gt;*A*&lt;/b&gt; &amp;amp; [B](c) `d` ran</p>\n"


@pytest.mark.parametrize(
    ("content", "old", "new"),
    [
        ("*Lu* Qing", "Lu Qing", "Qing"),
        ("Mirra ran", "Mirra", "-"),
        ("a\nMirra ran", "Mirra", "1."),
        ("> Mirra ran", "Mirra", "+"),
    ],
)
def test_a_fix_that_would_change_the_structure_is_not_editable(bench, content, old, new):
    assert bench.editable("a.md", content, old, new) == [False]


def test_deep_nesting_is_refused_rather_than_dropped(bench):
    with pytest.raises(TermsteadyError, match="line 3: the markup nests"):
        bench.read("a.md", "a\n\n" + ">" * 300 + " Mirra")
