"""Change everything that a seat cannot know, and its view stays as it was."""

from random import Random

import numpy as np
import pytest

from bluffsim.cheat import Cards, lay
from bluffsim.sim.engine.batch.event_log import LogHeader
from bluffsim.sim.engine.batch.record import COLUMN_LENGTH
from bluffsim.sim.engine.match import Match
from bluffsim.sim.games.cheat import counters as cheat
from bluffsim.sim.games.cheat.kernels import history as cheat_history
from bluffsim.sim.games.donut.kernels import history as donut_history
from bluffsim.sim.variant_loader import ruleset
from tests.reference.samples import PLAYERS, RULES, WILD
from tests.reference.transcript import Transcript, plain

# Any column not named here is a secret, so a new one is guarded from the start.
KNOWN = {
    "cheat": {
        "key_low",
        "key_high",
        "slot",
        "game",
        "turns",
        "in_play",
        "allowed",
        "size",
        "pile_size",
        "lead",
        "passes",
        "rank",
        "count",
    }
    | {"emptied", "spotted", "pile_claims", "rumoured", "claimed", "players_in"},
    "donut": {
        "key_low",
        "key_high",
        "slot",
        "game",
        "turns",
        "lives",
        "living",
        "speaker",
        "neighbour",
        "style",
        "claim",
        "seems_wrong",
    }
    | {"last_speaker", "last_neighbour", "last_style", "last_claim", "last_responses", "counts"},
}
PUBLIC_RECORD = [cheat.PLAYS, cheat.PASSES, cheat.CALLED, cheat.CAUGHT, cheat.CHANCES, cheat.CALLS, cheat.RIGHT_CALLS]


def restore_cheat(now, was, seat, rules, decision, random):
    """All see which hands are empty, and how large the stock is."""
    for name in ("hand", "my_pile", "seen", "known_out"):
        now[name][seat] = was[name][seat]
    now["hand"][was["hand"] == 0] = 0
    now["stock"][:] = sum(
        1 << 4 * rank for rank in random.sample([*range(2, 15)] * 15, len(Cards(int(was["stock"][0]))))
    )
    now["counts"][PUBLIC_RECORD] = was["counts"][PUBLIC_RECORD]


def restore_donut(now, was, seat, rules, decision, random):
    """A discard that the seat forgot may be any card that it does not remember, or there may be none."""
    mine, shown = 255 << 8 * seat, int(was["last_card"][0])
    shown_to_me = 0x010101010101 << seat
    now["seen_by"][:] = now["seen_by"] & ~shown_to_me | was["seen_by"] & shown_to_me
    now["cards"][:] = now["cards"] & ~mine | was["cards"] & mine
    remembered = was["discards"] & ~was["forgot"]
    now["forgot"][:] = now["forgot"] & ~remembered & (2**48 - 1 if rules.recall < 1 else 0)
    now["discards"][:] = remembered | now["discards"] & now["forgot"]
    if int(was["forgot"][0]) >> shown & 1:
        now["last_card"][:] = other = random.choice([card for card in range(48) if not remembered[0] >> card & 1])
        now["forgot"][:] |= 1 << other
    else:
        now["last_card"][:] = shown
        now["forgot"][:] &= ~(np.int64(1) << shown)
        now["discards"][:] = remembered | now["discards"] & now["forgot"]
    if rules.responses == "in-turn" or decision == "challenge":
        now["responses"][:] = was["responses"]


def scramble_logs(game, logs, seat, random):
    """A log has what every seat knows. Any card that this one did not see, or has forgotten, may be any other."""

    def entries(log, kind):
        cover, rest = np.split(log[0], [LogHeader.layout.itemsize])
        return rest.view(kind.layout)[: cover.view(LogHeader.layout)["entries"][0]]

    mine = 1 << seat
    if game == "cheat":
        turns, moves = entries(logs[0], cheat_history.TurnEntry), entries(logs[1], cheat_history.MoveEntry)
        turns["spotters"] = turns["spotters"] & mine | random.getrandbits(10) & ~mine
        face_down = (turns["caller"] < 0) & (turns["mover"] != seat)
        turns["laid"][face_down], turns["lie"][face_down] = random.getrandbits(62), random.getrandbits(1)
        moves["cards"][~moves["shown"] & (moves["source"] != seat) & (moves["target"] != seat)] = random.getrandbits(62)
        return
    turns = entries(logs[0], donut_history.TurnEntry)
    turns["remembered"][:, np.arange(6) != seat] = random.getrandbits(48)
    for turn in turns:
        if not (remembered := int(turn["remembered"][seat])) >> int(turn["card"]) & 1:
            turn["card"] = random.choice([card for card in range(48) if not remembered >> card & 1])


def everything(view):
    return plain(view), view.luck, view.dice.random(), view.memory.tolist()


@pytest.mark.parametrize(
    ("game", "settings"),
    [
        ("cheat", {"max_turns": 25}),
        ("cheat", {"max_turns": 25, "miscount": 2}),
        ("donut", {"lives": 3}),
        ("donut", {"lives": 3, "recall": 0.5, "responses": "simultaneous"}),
    ],
)
@pytest.mark.parametrize("ruled", [False, True])
def test_secrets_change_no_view(game, settings, ruled):
    random, noise, looks = Random(4), np.random.default_rng(4), 0
    while looks < 500:
        rules = RULES[game](random, [WILD[game]] if ruled else [], **settings)
        games, choose = Match(rules, [None] * rules.rules.players).start(1, range(1)), PLAYERS[game](random)
        names = [name for name in games.block.layout.names if games.block.layout[name].shape[-1:] == (COLUMN_LENGTH,)]
        now = {
            name: np.asarray(getattr(games.block, name))[..., :1]
            for name in names
            if not name.endswith(("_columns", "_stacks"))
        }
        for question in games.steps():
            before, was = everything(question.fresh_view()), {name: column.copy() for name, column in now.items()}
            for name in sorted(now.keys() - KNOWN[game]):
                now[name][:] = noise.integers(np.iinfo(now[name].dtype).max, size=now[name].shape)
            restore = restore_cheat if game == "cheat" else restore_donut
            restore(now, was, question.seat, rules.rules, question.decision.name, random)
            games.memories[:, np.arange(rules.rules.players) != question.seat] = noise.random()
            logged = [log.copy() for log in games.logs]
            scramble_logs(game, games.logs, question.seat, random)
            assert everything(question.fresh_view()) == before
            for log, copy in zip(games.logs, logged, strict=True):
                log[:] = copy
            for name, column in was.items():
                now[name][:] = column
            question.answer(choose(question))
            looks += 1


@pytest.mark.parametrize("miscount", [0, 3])
def test_cards_laid_face_down_leave_no_trace(miscount):
    """Twin games, in which the others make the same claims with other cards, and nobody spots or calls anything."""

    def seen_by_the_second_seat(random):
        def choose(question):
            view = question.view
            if question.decision.name == "doubt":
                return view.turn == 2  # so that somebody has been seen to take cards
            if question.seat == 1 or view.turn <= 2:
                return lay(view.hand.lowest, view.allowed.lowest)
            cards = [view.hand.of(rank, 1) for rank in random.sample(list(view.hand), random.randint(1, 1 + miscount))]
            return lay(sum(cards[1:], cards[0]), view.allowed.lowest, 1)

        rules = ruleset(f"classic:miscount={miscount},notice=0,max_turns=12")
        steps = [asked for asked in Transcript(Match(rules, [None] * 4), 1, 0, choose).steps if asked]
        return [asked.view for asked in steps if asked.seat == 1], [asked.hidden for asked in steps]

    (views, secrets), (twin_views, twin_secrets) = map(seen_by_the_second_seat, [Random(1), Random(2)])
    assert secrets != twin_secrets
    assert views == twin_views
