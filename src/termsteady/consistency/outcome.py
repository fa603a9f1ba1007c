"""Turns a document's verdicts into findings, with the edits that are sure, safe and apart."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from termsteady.consistency.chains import Mention
from termsteady.consistency.editing import Editor
from termsteady.consistency.findings import Finding, Note, Occurrence, Rendering
from termsteady.consistency.likeness import sound, sound_likeness
from termsteady.consistency.passages import Passages
from termsteady.consistency.verdicts import Variant, Verdict
from termsteady.document import Edit
from termsteady.languages import Language
from termsteady.settings import Options

_JUNK = 0.3  # span probability below which a rendering that is no drift is more likely a wrong link
_ALIKE = 0.85  # sound likeness
_STEADY_SHARE = 0.8
_TERM_MENTIONS = 4
_RARE_TERM = 3.5  # Zipf frequency


@dataclass
class Outcome:
    findings: list[Finding]
    steady: list[Finding]
    notes: list[Note]


class Reporter:
    def __init__(
        self,
        document: str,
        source: Passages,
        target: Passages,
        options: Options,
        editable: Callable[[Edit], bool],
    ) -> None:
        self._document, self._source, self._target = document, source, target
        self._edit_above, self._editable = options.edit_above, editable
        self._report_above = min(options.report_above, options.edit_above)
        self._lists_steady = options.lists_steady
        self._editor = Editor(target.text)
        self._spoken_for: set[int] = set()  # target words that an earlier finding has
        self._edited: set[tuple[int, int]] = set()  # segments and characters

    def outcome(self, verdicts: list[Verdict]) -> Outcome:
        """Terms overlap (a surname, the full name), so each word goes to the best verdict that has it."""
        findings, steady, names = [], [], []
        for verdict in sorted(verdicts, key=self._rank, reverse=True):
            drifting = [v for v in verdict.variants if self._is_reported(v) and self._is_free(v.mention)]
            if drifting:
                findings.append(self._finding(verdict, drifting))
            elif self._is_worth_keeping(verdict):
                if self._lists_steady:
                    steady.append(self._finding(verdict, []))
            else:
                continue
            if verdict.is_name:
                names.append(verdict)
            # The words of a term that merely holds a name must stay open to that name's own verdict.
            if verdict.from_glossary or verdict.is_name or drifting:
                for mention in (*verdict.choice.mentions, *(variant.mention for variant in drifting)):
                    self._spoken_for.update(range(*mention.target or (0, 0)))
        return Outcome(findings, steady, list(_collisions(names, self._source.text.language)))

    def placed(self, edit: Edit) -> Edit | None:
        """An edit of a passage as an edit of its segment, if the file allows it."""
        placed = Edit(*self._target.place(edit.segment, edit.start, edit.end), edit.replacement)
        return (
            placed if placed.end - placed.start == edit.end - edit.start and self._editable(placed) else None
        )

    def _rank(self, verdict: Verdict) -> tuple[bool, bool, bool, float]:
        choice, source = verdict.choice, self._source.text
        alike = sound_likeness(sound(source, verdict.chain.term.first), sound(self._target.text, choice.span))
        return (
            verdict.from_glossary,
            verdict.confidence >= self._edit_above,
            verdict.confidence >= self._report_above,
            math.log1p(len(choice.mentions)) + choice.weight + 3 * alike * verdict.is_name,
        )

    def _is_reported(self, variant: Variant) -> bool:
        return not variant.allowed and variant.confidence >= self._report_above

    def _is_free(self, mention: Mention) -> bool:
        return self._spoken_for.isdisjoint(range(*mention.target or (0, 0)))

    def _is_worth_keeping(self, verdict: Verdict) -> bool:
        """Whether a term without drift is a name or a term of art, and not a piece of one already listed."""
        choice, (start, end) = verdict.choice, verdict.chain.term.first
        if verdict.from_glossary:
            return True
        sure = [mention for mention in choice.mentions if mention.probability > _JUNK]
        if len([*islice(filter(self._is_free, sure), 2)]) < 2:
            return False
        source, target = self._source.text, self._target.text
        if verdict.is_name:
            return choice.weight > 0.5 and not (target.has_capitals and choice.forms[0].split()[-1].islower())
        # A saved term is enforced from then on, so ordinary words must have shown that they never vary.
        rarest = min(lexeme.frequency for lexeme in source.lexemes[start:end])
        worded = source.language.spaced or all(len(lexeme.text) > 1 for lexeme in source.lexemes[start:end])
        special = worded and (end - start > 1 or rarest < _RARE_TERM)
        return special and len(sure) >= max(_TERM_MENTIONS, 0.9 * len(verdict.chain.mentions))

    def _finding(self, verdict: Verdict, drifting: list[Variant]) -> Finding:
        variants = {variant.mention: variant for variant in verdict.variants}
        reported = {variant.mention for variant in drifting}
        renderings = []
        for candidate in verdict.candidates:
            occurrences = []
            for mention in candidate.mentions:
                assert mention.target
                places = self._source.place_of(mention.source), self._target.place_of(mention.target)
                if not (variant := variants.get(mention)):
                    occurrences.append(Occurrence(*places))
                elif mention in reported:
                    occurrences.append(Occurrence(*places, variant.confidence, *self._edit(verdict, variant)))
                elif mention.probability > _JUNK and self._is_free(mention):
                    held = variant.allowed or "unlikely to be drift"
                    occurrences.append(Occurrence(*places, variant.confidence, held=held))
            if occurrences:
                chosen = candidate.key == verdict.choice.key
                renderings.append(Rendering((verdict.choice if chosen else candidate).forms[0], occurrences))
        renderings.sort(key=lambda rendering: -len(rendering.occurrences))
        confidence = max((variant.confidence for variant in drifting), default=0.0)
        choice = verdict.choice.forms[0]
        return Finding(
            verdict.chain.term.text,
            self._document,
            renderings,
            choice,
            confidence,
            _reasons(verdict, drifting),
        )

    def _edit(self, verdict: Verdict, variant: Variant) -> tuple[Edit | None, str]:
        assert variant.mention.target
        if variant.confidence < self._edit_above:
            return None, "not sure enough to edit"
        if variant.obstacle:
            return None, variant.obstacle
        edit = self._editor.edit(
            variant.mention.target, variant.candidate.forms, verdict.choice.forms, verdict.is_name
        )
        if edit is None:
            return None, "the right grammatical form cannot be made"
        if not (placed := self.placed(edit)):
            return None, "the text is locked, or markup is in the way"
        characters = {(placed.segment, at) for at in range(placed.start, placed.end)}
        if not self._edited.isdisjoint(characters):
            return None, "another edit is in the way"
        self._edited |= characters
        return placed, ""


def _reasons(verdict: Verdict, drifting: list[Variant]) -> list[str]:
    if verdict.from_glossary:
        return ["set by the glossary"]
    total = sum(len(candidate.mentions) for candidate in verdict.candidates)
    reasons = [
        "a name" if verdict.is_name else "a term",
        f"{len(verdict.choice.mentions)} of {total} mentions agree",
    ]
    if any(variant.features.get("variant_foreign") for variant in drifting):
        reasons.append("left in the source's script")
    elif any(variant.features.get("sound_likeness", 0) > 0.6 for variant in drifting):
        reasons.append("the renderings sound alike")
    return reasons


def _collisions(names: list[Verdict], language: Language) -> Iterator[Note]:
    """Different names that the translation makes one. They stay apart here, but a reader cannot tell."""
    by_rendering = defaultdict(list)
    for verdict in names:
        if verdict.choice.weight >= _STEADY_SHARE:
            by_rendering[verdict.choice.forms[0]].append(verdict.chain.term.text)
    for rendering, terms in by_rendering.items():
        apart = [a for a in terms if not any(a != b and b.casefold() in a.casefold() for b in terms)]
        # Names that do not sound alike are one person's name and nickname, which a translator may merge.
        apart = [
            a
            for a in apart
            if any(a != b and sound_likeness(language.sound(a), language.sound(b)) > _ALIKE for b in apart)
        ]
        if len(apart) > 1:
            yield Note(
                "collision", f"{' and '.join(apart)} are different in the source, but all read {rendering}."
            )
