"""Builds Dog Hat Donut's cards and views from short descriptions, for a strategy's unit tests.

`bluffsim.donut` exports `make_cards` and `make_view`.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bluffsim.sim.core.variant_like import VariantLike
from bluffsim.sim.engine.batch.game_kernels import GameKernels
from bluffsim.sim.errors import InputError
from bluffsim.sim.games.donut import GAME
from bluffsim.sim.games.donut.cards import ANIMAL, CLOTHING, DONUT, NO_PLACE, NUMBER, Card, Cards, Claim, Claims, Deck
from bluffsim.sim.games.donut.kernels.block import deck_from, deck_of, for_seat, of_seat
from bluffsim.sim.games.donut.rules import DonutRules
from bluffsim.sim.games.donut.view import Lives, PastTurn, Player, Responses, SeenCards, Turn, View
from bluffsim.sim.interactive import view_builder
from bluffsim.sim.util.text import quoted, suggest


def make_cards(cards: str | int | Iterable[str | int | Card], deck: str | Path = "assumed") -> Cards:
    """Return the cards with these numbers or animals: `make_cards("1 2 crocodile")` or `make_cards([1, 2, 12])`.

    `deck` may name a CSV file.
    """
    return _cards(cards, deck_from(DonutRules.checked({"deck": deck, "players": 2})))


def _cards(cards: Any, deck: Deck) -> Cards:
    return Cards(sum({1 << _card(word, deck).place for word in view_builder.words(cards)}), deck)


def _card(word: object, deck: Deck) -> Card:
    return word if isinstance(word, Card) else Card(claim_named(word, deck, NUMBER, ANIMAL, noun="card").value, deck)


def claims_in(style: int, deck: Deck) -> Claims:
    return Claims(style, {CLOTHING: 0b111, DONUT: 0b11}.get(style, deck.cards), deck)


def claim_named(word: object, deck: Deck, *styles: int, noun: str = "claim") -> Claim:
    if isinstance(word, Claim):
        return word
    styles = styles or (NUMBER, CLOTHING, ANIMAL, DONUT)
    known = {str(claim).casefold(): claim for style in reversed(styles) for claim in claims_in(style, deck)}
    if (claim := known.get(str(word).casefold())) is None:
        raise InputError(f"{quoted(word)} is not a {noun} here. {suggest(str(word), known)}")
    return claim


def _responses(specified: Any, players: int) -> Responses:
    if isinstance(specified, Responses):
        return specified
    if not isinstance(specified, Mapping):
        raise InputError("The responses are a dict from seat to answer, such as {2: HIGHER}.")
    return Responses(
        sum(for_seat(answer, view_builder.seat_of({"seat": at}, 0, players)) for at, answer in specified.items())
    )


def make_view(
    decision: str,
    *,
    variant: VariantLike = "number-bluff",
    settings: Mapping[str, object] | None = None,
    players: int | None = None,
    seed: int = 0,
    **fields: Any,
) -> View:
    """Return a view for this decision, to test a strategy with.

    For example: `make_view("guess", card=7, claim="hat", discards="1 2", speaker={"lives": 1})`.

    Give any of the view's fields, and the others are derived from them and from the rules. Write a card as its number
    or animal, a claim as it is spoken, and a player or a turn of the `history` as a dict. `seed` sets `luck` and
    `dice`.
    """
    view_builder.check_names(View, fields)
    ruleset, t = view_builder.empty_block(GAME, decision, variant, settings, players)
    rules: Any = ruleset.rules
    deck, speaking = deck_of(t), decision in ("claim", "declare")
    specified = _parse_fields(fields, deck, t.players)
    history = specified["history"] = _history(
        specified.get("history", ()), _seats(specified, decision, t.players)[1], rules, deck
    )
    all_cards, discards = (
        Cards(deck.cards, deck),
        specified.get("discards", _since_the_shuffle(history, deck, t.players)),
    )
    style = specified.get("style", specified["claim"].style if "claim" in specified else t.first_style)
    held = decision != "judge" and all_cards - discards
    card = specified.get("card", held[0] if held else Card(NO_PLACE, deck))
    if card in discards:
        raise InputError(f"The view's card, {card}, cannot be among the discards.")
    claims, true, unseen = (
        claims_in(style, deck),
        card.claims(style),
        all_cards - discards - Cards(1 << card.place, deck),
    )
    nothing = Claim(style, NO_PLACE, deck)
    player_fields = _players(specified, decision, rules.starting_lives)
    first = Turn(0, Claim(NUMBER, NO_PLACE, deck), Card(NO_PLACE, deck), 0, 0, Responses(0))
    last = Turn(*(getattr(history[-1], name) for name in vars(first))) if history else first
    defaults = {
        **{"card": card, "style": style, "claims": claims, "truth": (true or claims).lowest, "lies": claims - true},
        **{"can_tell_truth": bool(true), "claim": nothing if speaking else (unseen.claims(style) or claims).lowest},
        **{"responses": Responses(0), "sound_seems_wrong": False, "deck": all_cards, "discards": discards},
        **{"unseen": unseen, "turn": 1 + (history[-1].turn if history else len(discards))},
        "living": sum(player.lives > 0 for player in (player_fields["me"], *player_fields["opponents"])),
        "last_turn": view_builder.changed(last, specified.pop("last_turn", {})),
        "rules": view_builder.changed(GameKernels.of(GAME).readers["rules"](t, 0, 0), specified.pop("rules", {})),
    }
    private = view_builder.private_view_fields(seed, specified, rules)
    return view_builder.with_origin(View(**defaults | specified | player_fields | private), ruleset, decision)


def _parse_fields(fields: Mapping[str, Any], deck: Deck, players: int) -> dict[str, Any]:
    """Return the fields, with any text converted to cards and claims."""
    parsed = dict(fields)
    for name, value in fields.items():
        if name == "card":
            parsed[name] = _card(value, deck)
        elif name in ("deck", "discards", "unseen"):
            parsed[name] = _cards(value, deck)
        elif name in ("claim", "truth"):
            parsed[name] = claim_named(value, deck)
        elif name in ("claims", "lies") and not isinstance(value, Claims):
            claims = [claim_named(word, deck) for word in view_builder.words(value)]
            parsed[name] = Claims(
                claims[0].style if claims else NUMBER, sum({1 << claim.value for claim in claims}), deck
            )
        elif name == "responses":
            parsed[name] = _responses(value, players)
        elif name == "seen" and not isinstance(value, SeenCards):
            parsed[name] = _seen(value, deck, players)
        elif name == "last_turn" and isinstance(value, Mapping):
            parsed[name] = _parse_fields(value, deck, players)
    return parsed


def _seen(cards: Any, deck: Deck, players: int) -> SeenCards:
    if not (isinstance(cards, Mapping) and all(seat in range(1, players + 1) for seat in cards)):
        raise InputError(f"`seen` is a dict from seats to their cards, such as {{2: 5}}, not {quoted(cards)}.")
    return SeenCards(sum(_card(card, deck).place + 1 << 8 * (seat - 1) for seat, card in cards.items()), deck)


def _history(entries: Any, speaker: int, rules: DonutRules, deck: Deck) -> tuple[PastTurn, ...]:
    """Build past turns from their descriptions.

    By default, turns went clockwise up to `speaker`, and each claim was true, was believed and cost no life.
    """
    players, turns, lives = rules.players, list[PastTurn](), _lives(rules.starting_lives, rules.players)
    for back, entry in enumerate(view_builder.entries(PastTurn, "history", entries), -len(entries)):
        fields = _parse_fields(entry, deck, players)
        if "claim" not in fields and not fields.get("card"):
            raise InputError("In the history, a turn needs its claim or its card.")
        seat = view_builder.seat_of({"seat": fields.get("speaker", (speaker + back) % players + 1)}, 0, players)
        guesser = view_builder.seat_of({"seat": fields.get("guesser", (seat + 1) % players + 1)}, 0, players)
        card = fields.get("card", Card(NO_PLACE, deck))
        claim = fields.get("claim", Claim(NUMBER, card.place, deck))
        responses = fields.get("responses", Responses(for_seat(fields.get("guess", claim.believed), guesser)))
        losers = view_builder.seats(fields.get("losers", ()), players)
        left = [max(of_seat(lives.by_seat, at) - (at + 1 in losers), 0) for at in range(players)]
        lives = _lives(fields.get("lives", left), players)
        defaults: dict[str, Any] = {
            "turn": turns[-1].turn + 1 if turns else 1,
            "claim": claim,
            "card": card,
            "responses": responses,
        }
        defaults |= {"guess": of_seat(responses.by_seat, guesser), "discards": _cards([card] if card else [], deck)}
        seat_fields: dict[str, Any] = {"speaker": seat + 1, "guesser": guesser + 1, "losers": losers, "lives": lives}
        seat_fields |= {"declined": view_builder.seats(fields.get("declined", ()), players)}
        seat_fields |= {"challenger": view_builder.seat_or_nobody(fields.get("challenger", 0), players)}
        turns.append(PastTurn(**defaults | fields | seat_fields))
    return tuple(turns)


def _lives(specified: Any, players: int) -> Lives:
    if isinstance(specified, Lives):
        return specified
    if (
        not isinstance(specified, list | tuple)
        or len(specified) != players
        or not all(count in range(256) for count in specified)
    ):
        raise InputError(f"A turn's lives are a list of {players} whole numbers, one for each seat.")
    return Lives(sum(for_seat(int(lives), seat) for seat, lives in enumerate(specified)))


def _since_the_shuffle(history: Sequence[PastTurn], deck: Deck, players: int) -> Cards:
    discards = none = Cards(0, deck)
    for turn in history:
        discards |= turn.discards
        discards = none if len(discards) > deck.cards.bit_count() - players else discards
    return discards


def _record(history: Sequence[PastTurn], player: Player) -> Player:
    """Return the player with their counts from the history. A forgotten card counts as no lie and no right guess."""
    right = [(turn, turn.claim.answer_for(turn.card)) for turn in history if turn.card]
    lies = [(turn, answer) for turn, answer in right if turn.speaker == player.seat and answer != turn.claim.believed]
    return replace(
        player,
        claims=sum(turn.speaker == player.seat for turn in history),
        lies=len(lies),
        caught=sum(turn.responses.count(answer) > 0 for turn, answer in lies),
        guesses=sum(turn.responses.of(player) != 0 for turn in history),
        doubts=sum(player.seat in turn.doubters for turn in history),
        right_guesses=sum(turn.responses.of(player) == answer for turn, answer in right),
    )


def _seats(specified: Mapping[str, Any], decision: str, players: int) -> tuple[int, int]:
    """Return the viewer's seat and the speaker's, from 0.

    By default the viewer is 0. Another speaker sits on their right, or one seat further if they join or judge.
    """
    me = view_builder.seat_of(specified.get("me"), 0, players)
    away = {"claim": 0, "declare": 0, "guess": 1, "challenge": 1}.get(decision, min(2, players - 1))
    return me, view_builder.seat_of(specified.get("speaker"), (me - away) % players, players)


def _players(specified: Mapping[str, Any], decision: str, lives: tuple[int, ...]) -> dict[str, Any]:
    """Return the fields `me`, `speaker`, `neighbour` and `opponents`."""
    players, history = len(lives), specified["history"]
    me, speaker = _seats(specified, decision, players)
    lives = tuple(of_seat(history[-1].lives.by_seat, seat) for seat in range(players)) if history else lives
    mine = {"declare": 1, "judge": 0}.get(decision, lives[me])
    table = [Player(seat + 1, mine if seat == me else lives[seat], 0, 0, 0, 0, 0, 0) for seat in range(players)]
    table = [_record(history, player) for player in table]
    named = [(me, specified.get("me", {})), (speaker, specified.get("speaker", {}))]
    table = view_builder.seated(table, me, specified.get("opponents", ()), named)
    left = [(speaker + step) % players for step in range(1, players)]
    neighbour = view_builder.seat_of(
        specified.get("neighbour"), next((at for at in left if table[at].lives), left[0]), players
    )
    table[neighbour] = view_builder.changed(table[neighbour], specified.get("neighbour", {}))
    opponents = (*table[me + 1 :], *table[:me])
    return {"me": table[me], "speaker": table[speaker], "neighbour": table[neighbour], "opponents": opponents}
