"""When a variant may well be drift, yet the choice is too weak to be written over it."""

import regex

from termsteady.consistency.chains import Candidate, Chain, Mention
from termsteady.consistency.likeness import sound
from termsteady.consistency.linked import Linked
from termsteady.consistency.verdicts import Variant
from termsteady.languages.text import Span, Text

_ALIKE, _SAME = 0.6, 0.9  # sound likeness
_FIRM_VOTES = 3
_KNOWN, _UNKNOWN = 3.0, 1.5  # Zipf frequencies


def obstacle(linked: Linked, chain: Chain, variant: Variant, choice: Candidate, mended: int = 0) -> str:
    """Why the variant is only reported, or "". The drift model cannot tell that the choice is wrong.

    `mended` is the number of other variants that will become the choice.
    """
    features, mention = variant.features, variant.mention
    assert mention.target
    votes, against = len(choice.mentions) + mended, len(variant.candidate.mentions)
    firm = votes >= _FIRM_VOTES and votes >= 2 * against
    # Without capitals, a few wrong links can pass for a name.
    firm = firm and (linked.target.has_capitals or 2 * votes >= len(chain.mentions))
    faithful = features["choice_sounds_like_term"] > _ALIKE
    if votes < _FIRM_VOTES and _garbles_source(linked, mention, choice, features["choice_frequency"]):
        return "the choice looks like a misspelling"
    if regex.match(r"\p{Lu}{2}\p{Ll}{2}", choice.forms[0]) and features["choice_sounds_like_term"] < 1:
        return "the choice looks like a misspelling"
    if linked.target.surface(*mention.target) == linked.source.surface(*mention.source) and (
        features["sound_likeness"] > _SAME and not features["variant_foreign"]
    ):
        return "it is spelt as in the source"
    if features["variant_foreign"]:
        if not features["is_name"] and _is_title(linked.target, mention.target):
            return "here the word may be a title"
        # An engine that mostly leaves a name alone does not know it, and its rare attempts are guesses.
        return "" if faithful or firm or not features["is_name"] else "too few mentions back the translation"
    if features["is_name"] and features["sound_likeness"] > _ALIKE and (faithful or firm):
        known = features["variant_frequency"] > _KNOWN and features["choice_frequency"] < _UNKNOWN
        return "the choice looks like a misspelling" if known and not firm else ""
    if linked.dangles(mention.source, mention.target):
        return "it is unclear where the name ends"
    if not faithful and features["name_beside_term"] == 1 and linked.source.has_capitals:
        return "the term is a part of a longer name"
    if not faithful and features["is_name"] and linked.target.language.capitalises_nouns:
        return "it may be an ordinary noun"
    # Capitals show that both are names. Without them, the choice must have most of the chain.
    names = features["target_has_capitals"] and min(features["proper"], features["choice_proper"]) > 0.5
    if features["choice_sounds_like_term"] == 1 or (
        firm and (faithful or names or features["choice_share"] > 0.7)
    ):
        return ""
    return "too few mentions back the choice"


def _garbles_source(linked: Linked, mention: Mention, choice: Candidate, frequency: float) -> bool:
    """Whether a name that could have been copied, as both sides have its script, became an unknown word."""
    source, target = linked.source, linked.target
    copyable = target.language.spaced and source.lexemes[mention.source[0]].script == target.script
    ours, theirs = sound(source, mention.source), sound(target, choice.span)
    return copyable and frequency < _UNKNOWN and not (ours.startswith(theirs) or theirs.startswith(ours))


def _is_title(target: Text, span: Span) -> bool:
    """Whether the words are capitalised and have quotation marks to themselves."""
    around = target.lexemes[max(span[0] - 1, 0) : span[1] + 1]
    return around[0].text in '"“「《' and around[-1].text in '"”」》' and target.lexemes[span[0]].capital
