"""Strategies whose every choice turns on all that they see and all that they have seen.

If compiled code reads any field of a view otherwise than Python does, the games soon differ.
"""

from bluffsim.cheat import PASS, lay
from bluffsim.strategies.loading.strategy_like import Strategy


def stir(mark, numbers):
    for number in numbers:
        mark = (mark * 31 + number % 1_000_003) % 1_000_003
    return mark


def remember(view, mark):
    mark = stir(mark, (int(view.memory[0] + view.memory[-1]), int(view.luck * 999), view.dice.below(999), view.turn))
    for n in range(len(view.counters)):
        mark = stir(mark, (view.counters[n], n))
    view.memory[0], view.memory[-1] = mark, view.memory[-1] + 1
    return mark


def cheat_player(mark, it):
    mark = stir(mark, (it.seat, it.hand_size, it.seen.bits, it.rumoured.bits, it.claimed.bits, it.plays, it.passes))
    return stir(mark, (it.called, it.caught, it.chances, it.calls, it.right_calls))


def cheat_mark(view, salt):
    mark = stir(salt, (view.hand.bits, view.allowed.bits, view.my_pile.bits, view.unseen.bits, view.in_play.bits))
    mark = stir(mark, (view.may_pass, view.is_lead, view.is_last_play, view.spotted_miscount))
    mark = stir(mark, (view.rank, view.count, view.pile_size, view.pile_claims.bits, view.passes, view.stock_size))
    for player in view.opponents:
        mark = cheat_player(mark, player)
    for turn in view.history[-2:]:
        mark = stir(mark, (turn.turn, turn.mover, turn.laid.bits, turn.declined.bits, turn.caller, len(view.history)))
    for move in reversed(view.moves[-3:]):
        mark = stir(mark, (move.turn, move.target, move.count, move.cards.bits))
    return remember(view, cheat_player(cheat_player(mark, view.me), view.mover))


def play(view, salt=0):
    mark = cheat_mark(view, salt)
    if view.may_pass and mark % 3 == 0:
        return PASS
    playable = view.hand.among(view.allowed)
    if playable and mark % 5:
        return lay(view.hand.of(playable.ranks.lowest, view.rules.max_cards), playable.ranks.lowest)
    card = view.hand.of(view.hand.nth(mark % len(view.hand)), 1)
    return lay(card + (view.hand - card).lowest if view.rules.miscount else card, view.allowed.highest, 1)


def doubt(view, salt=0):
    return cheat_mark(view, salt) % (3 * view.rules.players) == 0


def donut_player(mark, it):
    return stir(mark, (it.seat, it.lives, it.claims, it.lies, it.caught, it.guesses, it.doubts, it.right_guesses))


def donut_mark(view, salt):
    last = view.last_turn
    mark = stir(salt, (view.card.number, view.style, view.claims.bits, view.truth.value, view.lies.bits, view.living))
    mark = stir(mark, (view.claim.value, view.responses.by_seat, view.deck.bits, view.discards.bits, view.unseen.bits))
    mark = stir(mark, (view.can_tell_truth, view.sound_seems_wrong))
    mark = stir(mark, (last.speaker, last.claim.value, last.card.number, last.guesser, last.responses.by_seat))
    for player in view.opponents:
        mark = donut_player(mark, player)
    for turn in view.history[::-3]:
        mark = stir(mark, (turn.turn, turn.card.number, turn.doubters.bits, turn.lives.of(view.me), turn.discards.bits))
    return remember(view, donut_player(donut_player(donut_player(mark, view.me), view.speaker), view.neighbour))


def claim(view, salt=0):
    return view.claims[donut_mark(view, salt) % len(view.claims)]


def guess(view, salt=0):
    return view.claim.answer_for(view.deck[donut_mark(view, salt) % len(view.deck)])


def dare(view, salt=0):
    return donut_mark(view, salt) % 4 == 0


PROBES = {
    "cheat": Strategy(play, doubt, name="probe"),
    "donut": Strategy(claim, guess, judge=guess, declare=dare, join=dare, challenge=dare, name="probe"),
}
