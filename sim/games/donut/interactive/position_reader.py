"""Reads a position of Dog Hat Donut that was typed for `advise`, and refuses one that the rules cannot lead to."""

import re
from collections.abc import Mapping
from typing import Any

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.errors import InputError
from bluffsim.sim.games.donut.cards import (
    DONUT,
)
from bluffsim.sim.games.donut.interactive.card_text import (
    STYLES,
    read_card,
    read_cards,
    read_claim,
    read_responses,
    read_style,
)
from bluffsim.sim.games.donut.interactive.positions import DonutPosition
from bluffsim.sim.games.donut.kernels.block import deck_from
from bluffsim.sim.interactive.positions import (
    reject_parts,
    seats_typed,
    whole_numbers,
)
from bluffsim.sim.util.text import counted, quoted, suggest

_SHARED = ("decision", "discards", "lives", "seat")
_RESPONDING = (*_SHARED, "claim", "claimant", "responses")
_PARTS = {
    "claim": (*_SHARED, "card", "style"),
    "declare": (*_SHARED, "card", "style"),
    "guess": (*_RESPONDING, "card"),
    "join": (*_RESPONDING, "card"),
    "judge": _RESPONDING,
    "challenge": (*_SHARED, "card", "claimant", "sound"),
}
_VARIANTS = {"declare": "donut-round", "join": "open-season", "judge": "judge", "challenge": "animal-activity"}
_MOST_LIVES = 255


def read_position(ruleset: Ruleset, parts: Mapping[str, Any]) -> DonutPosition:
    rules: Any = ruleset.rules
    if "hand" in parts and "card" not in parts:
        parts = {"card" if name == "hand" else name: value for name, value in parts.items()}
    reject_parts(parts, {name for names in _PARTS.values() for name in names}, "in Dog Hat Donut")
    decision, deck = _decision_typed(parts, rules), deck_from(rules)
    reject_parts(parts, _PARTS[decision], f"for the decision {quoted(decision)}")
    known: dict[str, Any] = dict(zip(("seat", "away"), seats_typed(parts, rules.players), strict=True))
    if "card" in parts:
        known["card"] = read_card(parts["card"], deck)
    if "discards" in parts:
        known["discards"] = read_cards(parts["discards"], deck)
    if "lives" in parts:
        known["lives"] = whole_numbers(parts["lives"], "A number of lives", 0, _MOST_LIVES)
    if decision == "challenge":
        if not (sound := re.search(r"\b(wrong|right)\b", str(parts.get("sound")).lower())):
            raise InputError("Say how the sound seems to you, with --sound wrong or --sound right.")
        known["seems_wrong"] = sound[1] == "wrong"
    elif decision in ("claim", "declare"):
        if "card" not in parts:
            raise InputError("Say which card you hold, as in --card 7 or --card dog.")
        if "style" not in parts and rules.alternating:
            raise InputError("Say what this turn's claim is about, with --style number, clothing or animal.")
        known["style"] = read_style(parts.get("style", rules.style))
    elif "claim" not in parts:
        raise InputError("Say what was claimed, as in --claim 9, --claim hat or --claim owl.")
    else:
        claim = known["claim"] = read_claim(parts["claim"], deck)
        known["style"] = claim.style
        if "responses" in parts:
            known["responses"] = read_responses(parts["responses"], claim)
    position = DonutPosition(ruleset, decision, **known)
    _check_style(position)
    _check_lives(position)
    _check_responses(position)
    _check_discards(position)
    return position


def _check_style(position: DonutPosition) -> None:
    rules = position.rules
    if position.style == DONUT and not (rules.donut_round and position.decision in ("claim", "guess")):
        raise InputError(
            "A donut is claimed only once a Donut Round is declared, and then only the next player responds."
            if rules.donut_round
            else "These rules have no Donut Round. Add +donut-round to --variant."
        )
    style = rules.style if position.style is None or position.style == DONUT else STYLES[position.style]
    if style != rules.style and not (rules.alternating or rules.replaces("style")):
        raise InputError(
            f"These rules are {rules.style.title()} Bluff. For {style.title()} Bluff, use --variant {style}-bluff."
        )


def _check_lives(position: DonutPosition) -> None:
    rules, lives = position.rules, position.lives
    if not lives:
        return
    if len(lives) not in (1, rules.players):
        raise InputError(
            f"--lives needs your own lives, or else {rules.players} numbers: yours, and then the others', "
            "clockwise from your left. For another table, give --players."
        )
    if max(lives) > (most := max(rules.starting_lives)) and not rules.house_rules:
        raise InputError(f"Nobody starts with more than {most} here, and lives are never regained. Check --lives.")
    if (lives[0] == 0) != (position.decision == "judge"):
        raise InputError("A player with no lives is out, and only such a player can be the Judge. Check --lives.")
    if lives[0] != 1 and (position.decision == "declare" or (position.decision, position.style) == ("claim", DONUT)):
        raise InputError("Only a player with one life left may declare a Donut Round.")
    if len(lives) > 1 and _living(position) < 2:
        raise InputError("Only one player has any lives, so the game is over.")
    if len(lives) > 1 and _living(position) == 2 and position.decision == "join":
        raise InputError("With two players left, you must respond, and nobody else can. Leave out --decision.")
    if len(lives) > 1 and position.away and not lives[position.away]:
        raise InputError("The claimant has no lives, and so cannot speak. Check --lives and --claimant.")


def _living(position: DonutPosition) -> int:
    """How many players are in. If that was not typed, it is the fewest that can be."""
    return sum(lives > 0 for lives in position.lives) if len(position.lives) > 1 else 2


def _check_responses(position: DonutPosition) -> None:
    rules = position.rules
    if position.responses and rules.simultaneous:
        raise InputError("Under these rules nobody hears another's response. Leave out --responses.")
    most = rules.players - 2 if rules.open_season else int(position.decision == "judge")
    if len(position.responses or ()) > most:
        raise InputError(f"At most {counted(most, 'player')} can respond before you here. Check --responses.")


def _check_discards(position: DonutPosition) -> None:
    rules, discards = position.rules, position.discards
    if discards is None:
        return
    if position.card and position.card in discards:
        raise InputError(f"You hold {position.card}, so it cannot be among the discards.")
    shown = position.decision == "challenge"  # the speaker's card is a discard by then
    if len(discards) > (most := len(rules.faces) - _living(position) + shown):
        raise InputError(f"Each player who is in holds a card, so there can be at most {most} discards.")
    is_plain = not (rules.open_season or rules.judge or rules.animal_activity or rules.house_rules)
    if is_plain and rules.recall == 1 and len(position.lives) > 1:
        lost = sum(rules.starting_lives) - sum(position.lives)
        most = lost + rules.players - _living(position)  # a speaker who goes out has no other card to discard
        if 0 <= lost <= len(rules.faces) - rules.players and not lost <= len(discards) <= most:
            due = f"{lost} to {most} discards" if lost < most else counted(lost, "discard")
            raise InputError(
                "Each turn costs one life and discards one card, and a player who goes out discards any that they "
                f"hold. So with those lives there would be {due}, not {len(discards)}."
            )


def _decision_typed(parts: Mapping[str, Any], rules: Any) -> str:
    usual = "challenge" if "sound" in parts else "guess" if "claim" in parts else "claim"
    if (decision := str(parts.get("decision", usual)).lower()) not in _PARTS:
        raise InputError(f"{quoted(decision)} is not a decision of Dog Hat Donut. {suggest(decision, _PARTS)}")
    if decision not in rules.decisions():
        raise InputError(f"These rules have no decision {quoted(decision)}. Add +{_VARIANTS[decision]} to --variant.")
    if decision in ("join", "judge") and rules.players == 2:
        raise InputError(f"With two players, the decision {quoted(decision)} never comes up.")
    return decision
