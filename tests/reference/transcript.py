"""A game on the core, written down in plain values."""

from collections import deque
from dataclasses import dataclass, fields, is_dataclass

from bluffsim import cheat, donut
from bluffsim.sim.engine.match import Match
from bluffsim.sim.engine.rollout_modes import StepMode

STYLES = {donut.NUMBER: "number", donut.CLOTHING: "clothing", donut.ANIMAL: "animal", donut.DONUT: "donut"}
ANSWERS = {donut.HIGHER: "higher", donut.LOWER: "lower", donut.SAME: "same", donut.TRUE: "true", donut.LIE: "lie"}


def plain(thing, name=""):
    if type(thing) in (bool, float, type(None)):
        return thing
    if type(thing) is int:
        return STYLES[thing] if name == "style" else ANSWERS.get(thing) if name in ("guess", "judge") else thing
    match thing:
        case cheat.Cards() | cheat.Ranks() | cheat.Seats():
            return list(thing)
        case cheat.Counters():
            return [thing[n] for n in range(len(thing))]
        case cheat.Play():
            return None if thing == cheat.PASS else (list(thing.cards), thing.rank, thing.count)
        case donut.Card():
            return thing.number if thing else None
        case donut.Claim():
            return (STYLES[thing.style], str(thing)) if thing.value != 63 else None
        case donut.Responses():
            given = {seat: thing.of(donut.Player(seat + 1, *[0] * 7)) for seat in range(6)}
            return {seat: ANSWERS[answer] for seat, answer in given.items() if answer}
        case donut.SeenCards():
            return [card.number for seat in range(6) if (card := thing.of(donut.Player(seat + 1, *[0] * 7)))]
        case donut.Lives():
            return [thing.of(donut.Player(seat + 1, *[0] * 7)) for seat in range(6)]
        case cheat.PastTurn() | cheat.Move() | donut.PastTurn():  # each is in every later view
            return _plain_entry(thing)
        case donut.Cards() | donut.Claims() | tuple():
            return [plain(item) for item in thing]
        case dict():
            return {key: plain(item, key) for key, item in thing.items()}
    assert is_dataclass(thing)
    names = [field.name for field in fields(thing) if field.name not in ("luck", "dice", "memory")]
    return {name: plain(getattr(thing, name), name) for name in names}


_last_entries = {}


def _plain_entry(entry):
    if len(_last_entries) > 10_000:
        _last_entries.clear()
    if id(entry) not in _last_entries:
        _last_entries[id(entry)] = entry, {name: plain(part, name) for name, part in vars(entry).items()}
    return _last_entries[id(entry)][1]


@dataclass
class Asked:
    decision: str
    seat: int
    view: dict
    hidden: dict
    answer: object
    held: list | None  # each seat's card, in Dog Hat Donut


class Transcript:
    """One deal, in which `choose(question)` makes every decision."""

    def __init__(self, match: Match, seed, deal, choose, half_times=None):
        games = match.start(seed, range(deal, deal + 1), StepMode())
        if half_times is not None:
            games.track_leader(half_times)
        card_of, self.steps = games.kernels.readers.get("card"), deque()
        for question in games.steps():
            if question is None:
                self.steps.append(None)
                continue
            name, answer = question.decision.name, choose(question)
            held = card_of and [plain(card_of(games.block, 0, seat)) for seat in range(len(match.bots))]
            view, hidden = plain(question.view), plain(question.hidden_state())
            self.steps.append(Asked(name, question.seat, view, hidden, plain(answer, name), held))
            question.answer(answer)
        self.rows = games.rows

    @property
    def turn_is_over(self):
        return self.steps[0] is None

    @property
    def next(self):
        assert not self.turn_is_over, "the core ended the turn early"
        return self.steps[0]

    def end_turn(self):
        assert self.steps.popleft() is None, "the core asked one question too many"

    def ask(self, decision, seat, view, hidden):
        asked = self.next
        assert (asked.decision, asked.seat) == (decision, seat)
        assert asked.view.keys() == view.keys()
        for name in view:
            assert asked.view[name] == view[name], f"turn {view['turn']}, {name}: {asked.view[name]}, not {view[name]}"
        assert asked.hidden == hidden
        return self.steps.popleft().answer

    def possible(self, chance, happened):
        """What chance decided on the core, so long as it could have."""
        assert chance != (0 if happened else 1)
        return happened

    def chance(self, chance, field):
        """The same, for what the next view reveals."""
        return self.possible(chance, self.next.view[field])
