"""What is not prose in any format: code, addresses, placeholders, and tags written out as text."""

import re
from collections.abc import Iterator

# Chinese and Japanese prose runs on after an address without a space, so their letters belong to one
# only where they begin a part of its path.
_WIDE = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef"
_IN_URL = rf"[^\s<>\"«»‘’“”…—\ufffc{_WIDE}]"

# Every repeat that can fail is bounded or stops at its own opening mark, which keeps the search linear.
_OPAQUE = re.compile(
    rf"""
      (?<![A-Za-z]) (?:(?:https?|ftps?|file)://|mailto:|www\.)
        (?:{_IN_URL} | (?<=[/=\#_])(?:(?=\w)[{_WIDE}])++)+ (?<![.,;:!?')\]*])
    | (?<![A-Za-z0-9._+-]) (?:
          [A-Za-z0-9._+-]++ @ [A-Za-z0-9-]++ (?:\.[A-Za-z0-9-]++)+
        | (?:[A-Za-z0-9-]++\.)+ (?:com|org|net|edu|gov|io) (?![A-Za-z0-9]) (?:/[A-Za-z0-9/_~%=?&\#-]*)?
      )
    | (?<![A-Za-z0-9`]) (?P<ticks>`{{1,3}}) (?!\s) [^`]++ (?<!\s) (?P=ticks) (?![A-Za-z0-9])  # not `quotes'
    | \{{\{{ [^{{}}]*+ \}}\}} | \{{% [^{{}}]* %\}}
    | [$%\#]? \{{ (?:[A-Za-z0-9_.$\[\]-]*+) (?:[:!,][^{{}}]{{0,40}})? \}}
    | (?<![0-9]) % (?:
          (?:\([A-Za-z0-9_]++\) | [0-9]{{1,2}}\$)? [-+\#]? [0-9.]{{0,6}} (?:ll?|z)? [sdiufgxXcr@]
        | [0-9]{{1,2}} (?![0-9])
      )
    | %[A-Z_]{{2,}}+%
    | &(?:[A-Za-z][A-Za-z0-9]{{1,31}} | \#[0-9]{{1,7}} | \#[xX][0-9A-Fa-f]{{1,6}});
    | <(?:\?[a-z]|!--|![A-Z]) [^<>]*+ >
    | </?[A-Za-z][A-Za-z0-9:_-]*+ (?:(?:\s++[A-Za-z:_-]++)?\s*+=[^<>]*+ | \s*+/?) >  # not <Level up!>
    """,
    re.VERBOSE,
)
# Most lines hold none of these, and this search is many times quicker.
_HINT = re.compile(r"[@`{%&<]|:/|\.[A-Za-z0-9]")


def opaque_spans(text: str) -> Iterator[tuple[int, int]]:
    if _HINT.search(text):
        for match in _OPAQUE.finditer(text):
            yield match.span()
