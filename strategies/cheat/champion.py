"""The strongest of the roster: scores every play and call by a plan for going out, and adapts to the table.

For each claim that it could make, it works out its quickest way out afterwards and the chance of a call, and takes the
best chance of winning. It learns how readily each opponent calls, how often each lies, and whether the table notices a
claim that its cards disprove. It calls on the odds, and on what picking up the pile would do to its plan.

Costs are in turns. `benchmarks/tune_champion_cheat.py` wrote the numbers below.
"""

from math import inf
from typing import Annotated

from bluffsim.cheat import JOKER, NO_CARDS, PASS, Between, Cards, Chance, Play, View, lay
from bluffsim.strategies.cheat.helpers import opponent_model
from bluffsim.strategies.cheat.helpers.curves import log1p, log_odds, logistic
from bluffsim.strategies.cheat.helpers.hand_value import Prices, best_plan, hand_cost
from bluffsim.strategies.cheat.helpers.odds import (
    claimed_before,
    copies_elsewhere,
    lie_chance_holding,
    must_call,
    power,
)
from bluffsim.strategies.cheat.helpers.plays import (
    can_go_out_unchecked,
    go_out,
    has_fixed_rank_order,
    players_in,
    ranks_on,
    stride,
)

LONG_GAME = 800  # turns. After that it adds noise, since players who give nothing away can go on for ever

Cost = Annotated[float, Between(0, 30)]
Scale = Annotated[float, Between(0.1, 50)]
Power = Annotated[float, Between(0.1, 6)]
Weight = Annotated[float, Between(-20, 20)]


def play(
    view: View,
    # The cost of a plan, where the ranks to come are known. `set_` marks games in which sets can be laid.
    reach: Chance = 0.308,  # the share of a rank that a lie can claim at a table that checks
    lie_cost: Cost = 10.244,  # for each forced lie, times the chance of a call
    extra_cost: Cost = 0.0,  # for each further card to shed in a lie
    pad_cost: Cost = 5.888,  # more, if it must go on top of a true play
    easy_pad_cost: Cost = 0.614,  # in its place, at a table that does not check
    strain_cost: Cost = 0.345,  # and more again, if that makes the claim too big
    exposure: Cost = 5.866,  # for each forced lie, times the chance that it is disproved
    no_finish: Cost = 14.308,  # for having no true last play
    set_no_finish: Cost = 7.415,
    card: Weight = 0.184,  # for each card held
    set_card: Weight = 0.217,
    spread: Weight = -0.113,  # for each rank held
    set_spread: Weight = 0.151,
    soon: Weight = -1.586,  # off, for holding ranks that are about to come
    set_soon: Weight = 0.246,
    # The same where they are not known.
    loose_no_finish: Cost = 2.219,
    loose_set_no_finish: Cost = 0.103,
    loose_card: Cost = 0.789,
    loose_set_card: Cost = 0.225,
    loose_spread: Weight = -0.481,
    loose_set_spread: Weight = 0.725,
    loose_soon: Weight = 0.479,
    loose_set_soon: Weight = 0.346,
    loose_twin: Weight = -0.706,  # for keeping a card, if I have more of its rank
    loose_set_twin: Weight = 0.454,
    # Where the cards are: see `holdings`.
    trust: Chance = 1.0,
    blind: Chance = 0.121,
    emptied: Chance = 1.0,
    set_emptied: Chance = 0.194,
    # The log odds of a call.
    checks: Weight = 4.356,  # that the table notices a claim that its cards disprove, before any evidence
    curiosity: Weight = 0.067,  # what it is worth to find that out
    patience: Scale = 13.131,  # how many chances to call its first guess at a player is worth
    hunch: Weight = -0.209,
    hunch_record: Weight = 1.071,
    hunch_count: Weight = 0.915,
    hunch_pile: Weight = -0.355,
    hunch_hand: Weight = 0.096,
    hunch_claimed: Weight = 0.695,
    hunch_slip: Weight = 0.105,
    # What a call or a pass then costs or gains.
    take_cost: Weight = -0.191,  # for each card picked up, beside what it does to the plan
    set_take_cost: Weight = 0.132,
    caught_cost: Weight = 0.997,
    trap_gain: Weight = 0.239,  # for each card that a wrong caller picks up
    set_trap_gain: Weight = 0.104,
    lead_gain: Weight = 0.855,  # for getting the lead by a call
    pass_cost: Weight = 0.452,
    set_pass_cost: Weight = 0.204,
    lead_cost: Weight = 1.518,  # for a pass that gives my neighbour the lead
    # The race to go out: see `pressure` and `winning` in opponent_model.py.
    danger: Scale = 0.613,
    urgency: Power = 2.241,
    steepness: Power = 1.136,
) -> Play:
    if can_go_out_unchecked(view):
        return go_out(view)
    opponent_model.learn_from_my_last_play(view)
    hand, rules, pile = view.hand, view.rules, view.pile_size
    checking, rate = (
        logistic(checks + view.memory[opponent_model.EVIDENCE]),
        opponent_model.call_rate(view, patience),
    )
    sets = rules.max_cards > 1
    kind = sets + 2 * (not has_fixed_rank_order(view))
    prices = Prices(
        max(min(float(rules.max_cards), rules.copies * (1 - checking * (1 - reach))), 1.0),
        lie_cost * rate,
        extra_cost,
        pad_cost * checking + easy_pad_cost * (1 - checking),
        strain_cost,
        (no_finish, set_no_finish, loose_no_finish, loose_set_no_finish)[kind],
        exposure * checking,
        (card, set_card, loose_card, loose_set_card)[kind],
        (spread, set_spread, loose_spread, loose_set_spread)[kind],
        (soon, set_soon, loose_soon, loose_set_soon)[kind],
        loose_set_twin if sets else loose_twin,
    )
    against = danger * opponent_model.pressure(view, steepness)
    hands = opponent_model.holdings(view, trust, blind, set_emptied if sets else emptied)
    if kind == 1:
        for rank in view.in_play:
            view.memory[opponent_model.EXPOSED + rank] = opponent_model.proof_chance(view, hands, rank, 1, trust, blind)
    usual = hunch + hunch_record * log_odds(rate) + hunch_pile * log1p(pile)
    watchers = 1 if rules.only_next_calls else players_in(view) - 1
    with_pile = hand + known_pile(view, NO_CARDS)
    lead = lead_gain * (rules.winner_leads - rules.loser_leads)
    penalty, trap = caught_cost + (set_take_cost if sets else take_cost) * pile, set_trap_gain if sets else trap_gain

    largest = min(len(hand), min(rules.max_cards, rules.copies + rules.jokers) + rules.miscount)
    best, choice, best_proof, best_guess = -inf, PASS, 0.0, 0.0
    if view.may_pass:
        cost = hand_cost(view, hand, view.rank, len(hand), prices)[0] + (set_pass_cost if sets else pass_cost)
        best = opponent_model.winning(cost + lead_cost * (view.passes == players_in(view) - 1), against, urgency)
    for rank in view.allowed if not view.is_lead or not hand.ranks & view.allowed else hand.ranks & view.allowed:
        caught = hand_cost(view, with_pile, rank, len(hand) + pile, prices)[0]
        if_caught = opponent_model.winning(caught + penalty + lead, against, urgency)
        earlier = view.pile_claims.count(rank) * 4 / rules.copies
        smaller = -inf  # the chance with one card fewer
        for size in range(1, largest + 1):
            count, true = min(size, rules.max_cards), hand.of(rank, size)
            if len(true) + hand.count(JOKER) >= size and (not true or size == len(hand)):
                true += hand.of(JOKER, size - len(true))
            cost, false = hand_cost(view, hand - true, rank, len(hand) - size, prices)
            proof = opponent_model.proof_chance(view, hands, rank, count, trust, blind) if false else 0.0
            odds = usual + hunch_count * checking * (count - 1) * 4 / rules.copies + hunch_claimed * earlier
            guess = logistic(odds + hunch_hand * 4 / (len(hand) - size + 3) + hunch_slip * (size - count))
            called = 1 - (1 - guess) * (1 - checking * proof) * power(1 - rules.notice, (size - count) * watchers)
            is_lie = bool(false) or size > count
            if size == len(hand):
                called, if_quiet, if_shown = 0.99, 1.0, 1.0
            else:
                if_quiet = opponent_model.winning(cost, against, urgency)
                if_shown = (
                    0.0 if is_lie else opponent_model.winning(cost - trap * (pile + size) - lead, against, urgency)
                )
            chance = (1 - called) * if_quiet + called * (if_caught if is_lie else if_shown)
            chance *= (
                1 + curiosity * checking * (1 - checking) * proof + (0.001 + late_noise(view)) * view.dice.random()
            )
            if chance > best:
                best, choice, best_proof, best_guess = chance, lay(true + false, rank, count), proof, guess
            if is_lie and chance < smaller and largest < len(hand):
                break  # a yet bigger lie is hardly ever better, unless it empties the hand
            smaller = chance
    view.memory[opponent_model.LAST_PROOF], view.memory[opponent_model.LAST_HUNCH] = best_proof, best_guess
    return choice


def late_noise(view: View) -> float:
    """Return how much randomness to add to a choice: none until LONG_GAME, and then more with each turn."""
    return max(view.turn / LONG_GAME - 1, 0.0)


def known_pile(view: View, shown: Cards) -> Cards:
    """Return the cards that I would pick up: mine, those shown and, where sets are laid, those claimed."""
    known = view.my_pile + shown
    said = view.pile_claims - known & view.unseen - shown
    return known + said if view.rules.max_cards > 1 and len(known) + len(said) <= view.pile_size else known


def doubt(
    view: View,
    # Where the cards are, as in `play`.
    call_trust: Chance = 1.0,
    call_blind: Chance = 0.344,
    call_emptied: Chance = 1.0,
    call_set_emptied: Chance = 0.0,
    # The log odds of a lie.
    bluffing: Chance = 0.074,
    lying: Weight = -0.541,
    set_lying: Weight = -1.398,
    lying_cards: Weight = 0.607,  # by the count of the cards
    lying_record: Weight = 0.38,  # by how often the mover has been caught
    lying_count: Weight = -0.526,
    lying_hand: Weight = -1.98,  # the fewer cards the mover has
    set_lying_hand: Weight = 0.225,
    lying_claimed: Weight = 0.314,
    lying_choice: Weight = 0.233,  # where the mover had several ranks to choose from
    lying_pass: Weight = 0.048,  # or could have passed
    # What a wrong call costs.
    no_plan: Cost = 17.584,  # for having no true last play
    set_no_plan: Cost = 4.151,
    burden: Weight = 0.67,  # for each card that I pick up, beside what it does to the plan
    set_burden: Weight = 0.245,
    loose_burden: Weight = 1.292,
    loose_set_burden: Weight = 0.277,
    # What any call changes.
    clearing: Weight = -0.205,  # for each card taken off the pile before a lie of mine
    clearing_next: Weight = -0.134,  # more, if that lie comes at once
    set_clearing: Weight = 0.174,
    set_clearing_next: Weight = 0.197,
    lead_worth: Weight = 2.599,
    setback: Cost = 0.953,  # how much each card that a liar picks up counts
    set_setback: Cost = 0.633,
    # The race, and the gain in the log odds of winning that a call must bring.
    call_danger: Scale = 0.564,
    call_urgency: Power = 2.883,
    call_set_urgency: Power = 4.334,
    call_steepness: Power = 2.754,
    call_set_steepness: Power = 1.937,
    reserve: Weight = 0.026,
    set_reserve: Weight = 0.095,
    loose_reserve: Weight = 0.703,
    loose_set_reserve: Weight = 0.171,
    free_ride: Weight = -0.012,  # more, times the chance that others call
) -> bool:
    if must_call(view):
        return True
    hand, rules, mover, pile = view.hand, view.rules, view.mover, view.pile_size
    sets, planned = rules.max_cards > 1, has_fixed_rank_order(view)
    opponent, behind = (mover.seat - view.me.seat) % rules.players - 1, opponent_model.turns_until_mover(view)
    share = min(mover.hand_size / len(view.unseen), 0.9)
    if view.rank in view.unseen:
        hands = opponent_model.holdings(view, call_trust, call_blind, call_set_emptied if sets else call_emptied)
        factors = opponent_model.scales(view, hands, view.rank, call_trust, call_blind)
        share = opponent_model.share_of(hands[opponent], view.rank, factors)
    odds = lying_cards * log_odds(lie_chance_holding(view, 0, copies_elsewhere(view), share, bluffing))
    odds += lying_record * log_odds((mover.caught + 2) / (mover.called + 4))
    odds += (set_lying if sets else lying) + (set_lying_hand if sets else lying_hand) * 4 / (mover.hand_size + 3)
    odds += (lying_count * (view.count - 1) + lying_claimed * claimed_before(view)) * 4 / rules.copies
    odds += lying_choice * (len(view.allowed) > 1) + lying_pass * view.may_pass
    lie = logistic(odds)
    if lie < 0.2:
        return False

    # The rank that I would have claimed last turn, had play gone round as usual.
    rank = ranks_on(view.rank, 13 - behind if rules.goes_up else behind) if planned else view.rank
    if planned:
        prices = Prices(1.0, 0.8, 0.0, 3.0, 0.0, set_no_plan if sets else no_plan, 3.0, 0.0, 0.0, 0.0, 0.0)
        with_pile = hand + known_pile(view, view.unseen.of(view.rank, view.count))
        now = after = 0.0
        for cards, size in ((hand, len(hand)), (with_pile, len(hand) + pile)):
            now, after = after, best_plan(view, cards, rank, size, prices)[0]
        after += (set_burden if sets else burden) * pile
    else:
        now = 2.0 + (len(hand.ranks) if sets else len(hand))
        after = now + (loose_set_burden if sets else loose_burden) * pile

    must_lie = planned and ranks_on(rank, stride(view)) not in hand
    at_once = behind == players_in(view) - 1
    relief = set_clearing + set_clearing_next * at_once if sets else clearing + clearing_next * at_once
    lead = lead_worth * (rules.winner_leads - rules.loser_leads)
    urgency, steepness = (call_set_urgency, call_set_steepness) if sets else (call_urgency, call_steepness)
    against = opponent_model.pressure(view, steepness)
    set_back = opponent_model.threat(mover.hand_size + pile * (set_setback if sets else setback), steepness)
    if_right = against - opponent_model.threat(mover.hand_size, steepness) + set_back
    quiet = opponent_model.winning(now, call_danger * against, urgency)
    called = lie * opponent_model.winning(now - relief * pile * must_lie - lead, call_danger * if_right, urgency)
    called += (1 - lie) * opponent_model.winning(after + lead, call_danger * against, urgency)
    wanted = (reserve, set_reserve, loose_reserve, loose_set_reserve)[sets + 2 * (not planned)]
    wanted += free_ride * opponent_model.call_rate(view, 15.0)
    return called - quiet > quiet * (1 - quiet) * (wanted + (0.02 + late_noise(view)) * view.luck)
