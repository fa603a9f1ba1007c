"""Makes the edit that puts the chosen rendering in a mention's place, or says why it cannot be made."""

from collections.abc import Callable, Collection, Sequence

from rapidfuzz.distance import Postfix, Prefix

from termsteady.document import Edit
from termsteady.languages.base import Slot
from termsteady.languages.text import Span, Text

_CONTEXT = 80  # characters on each side that the grammar of an edit may look at


class Editor:
    def __init__(self, target: Text) -> None:
        self._target = target
        self._adapt: Callable[[str], str] | None = None

    def edit(self, span: Span, old: Collection[str], new: Sequence[str], is_name: bool) -> Edit | None:
        """None if the right form cannot be made. `old` and `new` are the two renderings' known forms."""
        target, language = self._target, self._target.language
        segment = target.segment_of[span[0]]
        text, (start, end) = target.segments[segment], target.offsets(*span)
        slot = Slot(text[max(start - _CONTEXT, 0) : start], text[start:end], text[end : end + _CONTEXT])
        forms = sorted(
            [form for form in new if not form.isupper()] or new,
            key=lambda form: is_name and form[0].islower(),
        )
        form = language.inflect(slot, old, forms, is_name)
        if form is None:
            return None
        self._adapt = self._adapt or language.script_adapter(target.segments)
        joined = language.join(slot, self._adapt(self._cased(form, span, is_name)))
        if joined is None or joined == slot:
            return None
        # Only so much of the neighbours is replaced as changes.
        left = Prefix.similarity(slot.before, joined.before)
        right = Postfix.similarity(slot.after, joined.after)
        replacement = joined.before[left:] + joined.text + joined.after[: len(joined.after) - right]
        return Edit(segment, start - len(slot.before) + left, end + len(slot.after) - right, replacement)

    def _cased(self, form: str, span: Span, is_name: bool) -> str:
        old = self._target.surface(*span)
        if not self._target.has_capitals or self._target.is_foreign(*span):
            return form
        if old.isupper() and len(old) > 1:
            return form.upper()
        if is_name or self._target.language.capitalises_nouns:
            return (
                form[0].upper() + form[1:]
                if old[0].isupper() and self._target.opens_sentence(span[0])
                else form
            )
        if " " in old and old.istitle():
            return " ".join(word[0].upper() + word[1:] for word in form.split())
        plain = " ".join(word.lower() if word.istitle() else word for word in form.split())
        return plain[0].upper() + plain[1:] if old[0].isupper() else plain
