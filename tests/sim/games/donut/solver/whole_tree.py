"""Two-player Dog Hat Donut on its whole tree, with no shortcut of the solver's. It is fit only for tiny decks."""

import itertools
from collections import defaultdict
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import dok_array, hstack

from bluffsim.donut import ANIMAL, CLOTHING, DONUT, NUMBER, Card, Cards, Claims
from bluffsim.sim.games.donut.deck import ASSUMED
from bluffsim.sim.games.donut.kernels.block import deck_from
from bluffsim.sim.util.branches import chances_of
from bluffsim.sim.variant_loader import ruleset


def small(variant, cards, lives, **settings):
    """`cards` is a deck, or how many of the assumed cards to keep."""
    deck = ASSUMED[:cards] if isinstance(cards, int) else cards
    return ruleset(variant, {"deck": deck, "lives": lives, **settings}, 2)


class State(NamedTuple):
    turn: int
    lives: tuple
    cards: tuple
    discards: frozenset


class Tree:
    def __init__(self, rules):
        self.rules, self.deck, self.size = rules, deck_from(rules), len(rules.faces)

    def deals(self):
        pairs = list(itertools.permutations(range(self.size), 2))
        return [(1 / len(pairs), State(0, self.rules.starting_lives, pair, frozenset())) for pair in pairs]

    def style(self, state):
        if self.rules.style != "alternating":
            return {"number": NUMBER, "clothing": CLOTHING, "animal": ANIMAL}[self.rules.style]
        return state.turn // (2 if self.rules.alternate_every == "lap" else 1) % 3

    def claims_in(self, style):
        return Claims(style, (1 << {CLOTHING: 3, DONUT: 2}.get(style, self.size)) - 1, self.deck)

    def may_declare(self, state):
        return self.rules.donut_round and state.lives[state.turn % 2] == 1

    def claims(self, state):
        return [*self.claims_in(self.style(state)), *(self.claims_in(DONUT) if self.may_declare(state) else ())]

    def after(self, state, claim, guess):
        """The winner and no states, or None and each next state with its chance."""
        speaker, lives, cards = state.turn % 2, list(state.lives), list(state.cards)
        loser = speaker if guess == claim.answer_for(Card(cards[speaker], self.deck)) else 1 - speaker
        lives[loser] -= 1
        if claim.style == DONUT or not lives[loser]:
            return 1 - loser, []
        discards = state.discards | {cards[speaker]}
        stock = set(range(self.size)) - discards - set(cards)
        if not stock:
            stock, discards = discards, frozenset()
        draws = []
        for cards[speaker] in stock:
            draws.append((1 / len(stock), State(state.turn + 1, tuple(lives), tuple(cards), discards)))
        return None, draws


def exact_value(rules):
    """Seat 1's chance under perfect play, by the sequence-form linear program."""
    tree, payoffs = Tree(rules), defaultdict(float)
    sequences, choices = ({(): 0}, {(): 0}), ({}, {})

    def choose(seat, before, seen, options):
        numbers = [sequences[seat].setdefault((seen, option), len(sequences[seat])) for option in options]
        choices[seat][seen] = before, numbers
        return zip(options, numbers, strict=True)

    def walk(chance, state, history, last):
        speaker, guesser = state.turn % 2, 1 - state.turn % 2
        for claim, said in choose(speaker, last[speaker], (history, state.cards[speaker]), tree.claims(state)):
            for guess, answered in choose(
                guesser, last[guesser], (history, claim, state.cards[guesser]), [*claim.answers]
            ):
                now = (answered, said) if speaker else (said, answered)
                winner, draws = tree.after(state, claim, guess)
                payoffs[now] += chance * (winner == 0)
                for share, following in draws:
                    walk(
                        chance * share,
                        following,
                        (*history, claim.style, claim.value, guess, state.cards[speaker]),
                        now,
                    )

    for chance, state in tree.deals():
        walk(chance, state, (), (0, 0))
    first, second = (_flows(choices[seat].values(), len(sequences[seat])) for seat in range(2))
    wins = dok_array((len(sequences[1]), len(sequences[0])))
    for (mine, theirs), chance in payoffs.items():
        wins[theirs, mine] = chance
    plays, prices = first.shape[1], second.shape[0]
    best = linprog(
        -np.eye(1, plays + prices, plays)[0],
        A_ub=hstack([-wins, second.T]),
        b_ub=np.zeros(wins.shape[0]),
        A_eq=hstack([first, dok_array((first.shape[0], prices))]),
        b_eq=np.eye(1, first.shape[0])[0],
        bounds=[(0, None)] * plays + [(None, None)] * prices,
    )
    return -best.fun


def _flows(choices, sequences):
    flows = dok_array((len(choices) + 1, sequences))
    flows[0, 0] = 1
    for row, (before, numbers) in enumerate(choices, start=1):
        flows[row, before], flows[row, numbers] = -1, 1
    return flows


def brute_force_response(rules, bot, seat):
    """The most that `seat` wins against the bot's own functions, trying every choice after every history.

    A *world* is a state and the bot's memory. The responder knows the chance of each, given all that it has seen.
    """
    tree, theirs = Tree(rules), 1 - seat

    def ask(decision, state, memory, last, style, claim=None):
        """The chance of each answer, with the memory that it leaves."""
        card, claims = Card(state.cards[theirs], tree.deck), tree.claims_in(style)
        every, gone = Cards(tree.deck.cards, tree.deck), Cards(sum(1 << c for c in state.discards), tree.deck)
        players = [SimpleNamespace(seat=each + 1, lives=state.lives[each]) for each in range(2)]
        view = SimpleNamespace(card=card, style=style, claims=claims, claim=claim, deck=every, discards=gone)
        view.unseen, view.lies = every - gone - Cards(1 << card.place, tree.deck), claims - card.claims(style)
        view.can_tell_truth, view.truth = bool(card.claims(style)), (card.claims(style) or claims).lowest
        view.turn, view.last_turn, view.me, view.living = state.turn + 1, last, players[theirs], 2
        view.speaker, view.neighbour = players[state.turn % 2], players[1 - state.turn % 2]

        def decide(draws):
            view.memory, view.luck = np.array(memory), draws.random()
            # A policy draws below a total of thousands, and only compares the draw.
            view.dice = SimpleNamespace(below=lambda n: draws.below(n) if n < 100 else draws.random() * n)
            return bot.decision_fns[decision].function(view), tuple(view.memory)

        return chances_of(decide).items()

    def outcome(worlds, claim):
        """`worlds` maps a state, a memory and a guess to a chance."""
        won, seen = 0.0, defaultdict(lambda: defaultdict(float))
        for (state, memory, guess), chance in worlds.items():
            winner, draws = tree.after(state, claim, guess)
            won += chance * (winner == seat)
            for share, following in draws:
                known = guess, state.cards[state.turn % 2], following.cards[seat], following.discards
                seen[known][following, memory] += chance * share
        for (guess, shown, _, _), possible in seen.items():
            guesser = next(iter(possible))[0].turn % 2 + 1
            won += best(
                possible, SimpleNamespace(claim=claim, guess=guess, card=Card(shown, tree.deck), guesser=guesser)
            )
        return won

    def best(worlds, last):
        public = next(iter(worlds))[0]
        if public.turn % 2 == seat:
            return max(outcome(answers(worlds, last, claim), claim) for claim in tree.claims(public))
        return sum(
            max(outcome({(*world, guess): chance for world, chance in said.items()}, claim) for guess in claim.answers)
            for claim, said in speeches(worlds, last).items()
        )

    def answers(worlds, last, claim):
        found = defaultdict(float)
        for (state, memory), chance in worlds.items():
            for (guess, kept), share in ask("guess", state, memory, last, claim.style, claim):
                found[state, kept, guess] += chance * share
        return found

    def speeches(worlds, last):
        found = defaultdict(lambda: defaultdict(float))
        for (state, memory), chance in worlds.items():
            style = tree.style(state)
            dares = ask("declare", state, memory, last, style) if tree.may_declare(state) else [((False, memory), 1)]
            for (declared, noted), daring in dares:
                for (claim, kept), share in ask("claim", state, noted, last, DONUT if declared else style):
                    found[claim][state, kept] += chance * daring * share
        return found

    hands = defaultdict(dict)
    for chance, state in tree.deals():
        hands[state.cards[seat]][state, (0.0,) * 8] = chance
    return sum(best(worlds, None) for worlds in hands.values())
