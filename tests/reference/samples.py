"""Random settings, and players who try everything that is legal."""

from functools import cache
from pathlib import Path

from bluffsim.cheat import JOKER, NO_CARDS, PASS, lay
from bluffsim.sim.variant_loader import resolve_variant, ruleset
from tests.reference import wild_cheat, wild_donut
from tests.reference.cheat import LEFTOVER, NAMES

EXAMPLE_RULES = Path(__file__).parents[2] / "examples" / "rules"


def cheat_rules(random, files=(), **fixed):
    players = fixed.get("players") or random.choice([2, 2, 3, 3, 4, 4, 5, 6, 7, 10])
    lowest_rank = random.choice([2, 2, 2, random.randint(3, 10)])
    most = 4 * (15 - lowest_rank) // players
    choices = {
        "players": [players],
        "lowest_rank": [lowest_rank],
        "deal": ["all", "all", "even", random.randint(2, most), [random.randint(2, most) for _ in range(players)]],
        "leftover": LEFTOVER,
        "all_pass": ["keep", "clear"],
        "decks": ["auto", "auto", 1, 1, 2, 3],
        "max_cards": [1, 2, 3, "all", "all", 20],
        "direction": ["up", "down", "either", "same", "any"],
        "repeat": [False, True],
        "passing": [False, True],
        "miscount": [0, 0, 0, 1, 2, 3],
        "notice": [0, 0.25, 0.6, 1],
        "opening_rank": ["any", random.choice(list(NAMES)[lowest_rank - 2 :])],
        "callers": ["clockwise", "random", "next"],
        "after_call": ["continue", "winner-leads", "loser-leads"],
        "call_last_play": [True, True, False],
        "jokers": [0, 0, 1, 2],
        "discard_fours": [False, True],
        "max_turns": [1, 7, 40, 40, 90, 90],
        "play_until": ["first-out", "first-out", "last-left"],
    }
    return _ruleset(("classic", *files), choices, random, fixed)


def donut_rules(random, files=(), **fixed):
    players = fixed.get("players") or random.randint(2, 6)
    choices = {
        "players": [players],
        "lives": [1, 2, 3, 3, random.choice([5, 20]), [random.randint(1, 4) for _ in range(players)]],
        "next_speaker": ["left", "most-lives"],
        "recall": [1, 1, 0.5, 0.8, 0],
        "style": ["number", "clothing", "animal", "alternating", "alternating"],
        "alternate_every": ["turn", "lap"],
        "deck": ["assumed", *(odd_deck(random, size) for size in (players + 1, random.randint(7, 20), 48))],
        "donut_round": [False, True],
        "donut_when": ["always", "last-two"],
        "open_season": [False, True],
        "judge": [False, True],
        "responses": ["in-turn", "simultaneous"],
        "speaker_loses": ["one", "each"],
        "judge_is": ["first", "latest"],
        "animal_activity": [False, True],
        "forget": [0, 0.02, 0.3, 1],
        "misremember": [0, 0.1, 0.5, 1],
    }
    return _ruleset(("number-bluff", *files), choices, random, fixed)


_variant_spec = cache(resolve_variant)  # reading a rule takes longer than playing under it


def _ruleset(variant, choices, random, fixed):
    made = ruleset(_variant_spec(variant), {name: random.choice(values) for name, values in choices.items()} | fixed)
    assert choices.keys() == type(made.rules).model_fields.keys(), "every setting is tried"
    return made


def odd_deck(random, size):
    """With gaps in its numbers, and perhaps with no clothes, one kind of them, no donuts or nothing but donuts."""
    clothes = random.choice(
        [["glasses", "hat", "bowtie"], ["glasses", "hat", "bowtie", ""], ["hat", ""], ["hat"], [""]]
    )
    donuts = random.choice([0, 0.2, 0.5, 0.5, 1])
    numbers = random.sample(range(1, 200), size)
    return [(number, f"animal {number}", random.choice(clothes), random.random() < donuts) for number in numbers]


def cheat_player(random):
    honesty, suspicion, passing = random.choice([0.3, 0.9, 1]), random.choice([0.05, 0.3, 1]), random.choice([0.1, 0.7])

    def choose(question):
        view, rules = question.view, question.view.rules
        if question.decision.name == "doubt":
            return random.random() < (0.7 if view.is_last_play else suspicion) / (rules.players - 1)
        if view.may_pass and random.random() < passing:
            return PASS
        honest = random.random() < honesty
        rank = random.choice(list(view.hand.among(view.allowed).ranks if honest else []) or list(view.allowed))
        hand = sorted(view.hand, key=lambda card: (honest and card not in (rank, JOKER), random.random()))
        size = max(hand.count(rank) + hand.count(JOKER), 1) if honest else random.randint(1, len(hand))
        size = min(size, rules.max_cards + rules.miscount * (not honest))
        counts = range(max(size - rules.miscount, 1), min(size + rules.miscount, rules.max_cards) + 1)
        cards = sum((view.hand.of(card, 1) for card in hand[:size]), NO_CARDS)
        return lay(cards, rank, size if honest else random.choice(counts))

    return choose


def donut_player(random):
    daring = random.choice([0.15, 0.5])

    def choose(question):
        view, decision = question.view, question.decision.name
        if decision == "claim":
            return view.truth if random.random() < 0.3 else random.choice(list(view.claims))
        return random.choice(list(view.claim.answers)) if decision in ("guess", "judge") else random.random() < daring

    return choose


RULES = {"cheat": cheat_rules, "donut": donut_rules}
WILD = {"cheat": wild_cheat, "donut": wild_donut}
PLAYERS = {"cheat": cheat_player, "donut": donut_player}
