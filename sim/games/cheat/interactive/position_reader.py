"""Reads a position of Cheat that was typed for `advise`, and refuses one that the rules cannot lead to."""

from collections.abc import Mapping
from typing import Any

from bluffsim.sim.core.variants import Ruleset
from bluffsim.sim.errors import InputError
from bluffsim.sim.games.cheat.cards import NO_CARDS, NO_RANKS, only
from bluffsim.sim.games.cheat.interactive.card_text import read_cards, read_claim
from bluffsim.sim.games.cheat.interactive.narrator import count_in_words, rank_name
from bluffsim.sim.games.cheat.interactive.positions import CheatPosition, pack_of
from bluffsim.sim.games.cheat.interactive.view_builder import following
from bluffsim.sim.games.cheat.rules import CheatRules
from bluffsim.sim.interactive.positions import (
    reject_parts,
    seats_typed,
    whole_number,
    whole_numbers,
)
from bluffsim.sim.util.text import counted, join_words, quoted, suggest

_SHARED = ("decision", "hand", "pile", "my_pile", "others", "seat")
_PARTS = {"doubt": (*_SHARED, "claim", "left", "claimant"), "play": (*_SHARED, "due", "after")}
_PACK_SETTINGS = "For another pack, see --players and --set."


def read_position(ruleset: Ruleset, parts: Mapping[str, Any]) -> CheatPosition:
    rules: Any = ruleset.rules
    reject_parts(parts, {*_PARTS["doubt"], *_PARTS["play"]}, "in Cheat")
    decision = str(parts.get("decision", "doubt" if "claim" in parts else "play")).lower()
    if (decision := "doubt" if decision == "call" else decision) not in _PARTS:
        raise InputError(f"{quoted(decision)} is not a decision of Cheat. {suggest(decision, ['play', 'call'])}")
    reject_parts(parts, _PARTS[decision], "for a call" if decision == "doubt" else "on your own turn")
    if "hand" not in parts:
        raise InputError('Say which cards you hold, as in --hand "2 2 7 K".')
    known: dict[str, Any] = dict(zip(("seat", "away"), seats_typed(parts, rules.players), strict=True))
    known |= _claim_typed(parts, rules) if decision == "doubt" else _turn_typed(parts, rules)
    if "pile" in parts:
        known["pile"] = whole_number(parts["pile"], "The size of the pile", 0, rules.cards)
    if "left" in parts:
        known["left"] = whole_number(parts["left"], "The number of cards left", 0, rules.cards)
    if "my_pile" in parts:
        known["my_pile"] = NO_CARDS if str(parts["my_pile"]).lower() == "none" else read_cards(parts["my_pile"])
    if "others" in parts:
        others = known["others"] = whole_numbers(parts["others"], "A hand's size in --others", 0, rules.cards)
        if len(others) != rules.players - 1:
            raise InputError(
                f"--others needs {counted(rules.players - 1, 'number')}, one for each other player's cards, "
                "clockwise from your left. For another table, give --players."
            )
        if decision == "doubt":
            known["away"] = known["away"] or _claimant_among(others, known.get("left"), rules)
            if known.setdefault("left", size := others[known["away"] - 1]) != size:
                raise InputError(f"--left gives the claimant {known['left']}, but --others gives them {size}.")
    position = CheatPosition(ruleset, decision, read_cards(parts["hand"]), **known)
    _check_cards(position)
    _check_pile(position)
    _check_sizes(position)
    _check_turn(position)
    return position


def _check_cards(position: CheatPosition) -> None:
    if not position.hand:
        raise InputError("A player with no cards is out, and has nothing to decide. Check --hand.")
    pack, mine = pack_of(position.rules), position.hand + (position.my_pile or NO_CARDS)
    for rank in mine - pack:
        holders = "Your hand and your cards in the pile have" if position.my_pile else "Your hand has"
        has = count_in_words(mine.count(rank), rank_name(rank))
        raise InputError(f"{holders} {has}, but the pack has {pack.count(rank) or 'none'}. {_PACK_SETTINGS}")


def _check_pile(position: CheatPosition) -> None:
    if position.pile is None:
        return
    mine, (least, most) = len(position.my_pile or NO_CARDS), position.pile_limits
    if position.pile < position.count + mine * (not position.rules.miscount):
        holds = [f"the {position.count} just claimed"] * bool(position.count) + [f"{mine} of yours"] * bool(mine)
        raise InputError(f"The pile holds {join_words(holds)}, so it cannot have only {position.pile}. Check --pile.")
    if not least <= position.pile <= most:
        limit = f"at least {least}" if position.pile < least else f"at most {most}"
        raise InputError(
            f"Everybody plays in turn, so a pile with {mine or 'none'} of your cards has {limit} in all, and not "
            f"{position.pile}. Check --pile and --my-pile."
        )


def _check_sizes(position: CheatPosition) -> None:
    rules = position.rules
    if position.left == 0 and not rules.call_last_play:
        raise InputError("Under these rules a last play wins at once, and cannot be called.")
    empty = [size for away, size in enumerate(position.others, 1) if size == 0 and away != position.away]
    if empty and (not rules.plays_on or len(empty) == len(position.others)):
        raise InputError("A player with no cards has won, so the game is over. Check --others.")
    fewest_others = 1 if rules.plays_on else rules.players - 1
    others = (
        sum(position.others) if position.others else fewest_others + (0 if position.left is None else position.left - 1)
    )
    pile = position.pile_limits[0] if position.pile is None else position.pile
    total, dealt = len(position.hand) + pile + others, _cards_in_play(rules)
    is_complete = (
        bool(position.others or (rules.players == 2 and position.left is not None)) and position.pile is not None
    )
    can_leave = rules.discard_fours or rules.passes_clear or rules.pass_draws or rules.house_rules
    if not rules.miscount and (total > dealt or (total < dealt and is_complete and not can_leave)):
        least = "" if is_complete else "at least "
        raise InputError(
            f"Your {counted(len(position.hand), 'card')}, {pile} in the pile and {least}{others} in the other hands "
            f"make {total}, but this game has {dealt} in play. {_PACK_SETTINGS}"
        )


def _check_turn(position: CheatPosition) -> None:
    rules = position.rules
    if position.decision == "doubt" or rules.house_rules:
        return
    leads_again = rules.passing or rules.discard_fours or rules.after_call != "continue"
    if not (position.rank or position.is_opening or leads_again):
        raise InputError(
            f"Only the opening play may claim any rank, and that is from seat 1, with {rules.hand_sizes[0]} cards "
            "and nothing played. For a later turn, add the rank to claim (--due 8) or the last claim (--after 7). "
            'To ask about a call, add the claim (--claim "three 7s").'
        )
    if position.rank and position.pile == 0 and rules.after_call != "continue":
        raise InputError("The pile is empty only after a call, and then any rank may be led. Give no rank.")


def _cards_in_play(rules: Any) -> int:
    can_join = rules.leftover == "pile" or rules.pass_draws or rules.house_rules
    return int(rules.cards - rules.undealt * (not can_join))


def _rank_typed(text: object, rules: CheatRules) -> tuple[int, int | None]:
    rank, count = read_claim(text)
    if rank not in rules.ranks:
        raise InputError(f"This pack has no {rank_name(rank)}s, so they cannot be claimed.")
    if count is not None and not 1 <= count <= rules.most_cards:
        limit = "one card" if rules.most_cards == 1 else f"1 to {rules.most_cards} cards"
        more = " For several at once, use --variant multi-card." if rules.most_cards == 1 and count else ""
        raise InputError(f"Under these rules a claim is of {limit}, so nobody can claim {quoted(text)}.{more}")
    return rank, count


def _claim_typed(parts: Mapping[str, Any], rules: CheatRules) -> dict[str, Any]:
    if "claim" not in parts:
        raise InputError('Say what was claimed, as in --claim "three 7s".')
    rank, count = _rank_typed(parts["claim"], rules)
    if count is None and rules.most_cards > 1:
        raise InputError(f'Say how many were claimed, as in --claim "two {rank_name(rank)}s".')
    return {"rank": rank, "count": count or 1}


def _turn_typed(parts: Mapping[str, Any], rules: Any) -> dict[str, Any]:
    """Return the last rank claimed, and the ranks that may follow it. A lead has neither."""
    ranks, by_rule = pack_of(rules).ranks, rules.replaces("allowed_ranks")
    if "due" in parts and "after" in parts:
        raise InputError("--due follows from --after, so give only one of them.")
    if "after" in parts:
        last = _rank_typed(parts["after"], rules)[0]
        allowed = NO_RANKS if by_rule else ranks if rules.any_rank else following(last, ranks, rules, False)
        return {"rank": last, "allowed": allowed}
    if "due" not in parts:
        return {}
    due = only(_rank_typed(parts["due"], rules)[0])
    for last in ranks:
        if following(last, ranks, rules, False) == due and not by_rule:
            return {"rank": last, "allowed": due}
    raise InputError("Under these rules more than one rank may be due. Give the last rank claimed, with --after.")


def _claimant_among(others: tuple[int, ...], left: int | None, rules: Any) -> int:
    """Return the place of the nearest player on the right who can have made the claim."""
    wanted = 0 if left is None and 0 in others and not rules.plays_on else left
    places = [away for away, size in enumerate(others, 1) if (size > 0 if wanted is None else size == wanted)]
    return max(places, default=len(others))
