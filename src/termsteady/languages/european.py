"""What the languages with known grammar and an alphabet share."""

from collections.abc import Collection, Sequence

from termsteady.languages.base import Language, Slot

_ORDINARY = 2.5  # Zipf frequency above which a word is more than one document's invention


class European(Language):
    """Names keep one form, and ordinary words, which carry gender, are never swapped."""

    def are_related(self, one: str, other: str) -> bool:
        # Two known words with one root and two endings: Iran and Iranian, Chine and chinois.
        one, other = self.normalized(one), self.normalized(other)
        *head, last = one.split()
        *other_head, other_last = other.split()
        shared = max(3, min(len(last), len(other_last)) - 2)
        return (
            head == other_head
            and last[:shared] == other_last[:shared]
            and min(self.frequency(last), self.frequency(other_last)) > _ORDINARY
            and (len(last) != len(other_last) or self.stem(last) == self.stem(other_last))
        )

    def inflect(self, slot: Slot, old: Collection[str], new: Sequence[str], is_name: bool) -> str | None:
        return new[0] if is_name else None
