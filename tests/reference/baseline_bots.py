"""The chance that `simple` and `random` give to each answer, from a plain view."""

from collections import Counter
from itertools import combinations

from tests.reference.cheat import JOKER
from tests.reference.donut import answers_to, right_answer, says


def evenly(choices, chance=1):
    return Counter({choice: chance * count / len(choices) for choice, count in Counter(choices).items()})


def yes(chance):
    return Counter({True: chance, False: 1 - chance})


def simple_cheat(decision, view, faces, random_lie, slip, doubt, doubt_last, doubt_proven):
    hand, rules = view["hand"], view["rules"]
    if decision == "doubt":
        elsewhere = rules["copies"] + rules["jokers"] - sum(card in (view["rank"], JOKER) for card in hand)
        proven = view["spotted_miscount"] or view["count"] > elsewhere
        return yes(max(doubt, doubt_last * view["is_last_play"], doubt_proven * proven))
    rank = max(view["allowed"], key=lambda rank: (hand.count(rank), -rank))
    if rank in hand:
        laid = {(rank,) * min(hand.count(rank), rules["max_cards"]): 1}
    elif JOKER in hand:
        laid = {(JOKER,): 1}
    elif view["may_pass"]:
        return evenly([None])
    else:
        laid = evenly([(card,) for card in hand], random_lie) + evenly([(min(hand),)], 1 - random_lie)
    plays, slip = Counter(), slip if rules["miscount"] else 0
    for cards, chance in laid.items():
        lowest_left = sorted((Counter(hand) - Counter(cards)).elements())[:1]
        plays[cards, rank, len(cards)] += chance * (1 - slip)
        plays[tuple(sorted([*cards, *lowest_left])), rank, len(cards)] += chance * slip
    return plays


def random_cheat(decision, view, faces, doubt):
    if decision == "doubt":
        return yes(doubt)
    counts = range(1, min(view["rules"]["max_cards"], len(view["hand"])) + 1)
    share = 1 / (len(view["allowed"]) * len(counts) + view["may_pass"])
    plays = Counter({None: share * view["may_pass"]})
    for count in counts:
        for cards, chance in evenly(list(combinations(view["hand"], count)), share).items():
            plays.update({(cards, rank, count): chance for rank in view["allowed"]})
    return plays


def simple_donut(decision, view, faces, truth, declare, volunteer):
    style = view["style"]
    if decision == "claim":
        true = says(faces[view["card"]], style)
        lies = sorted(
            {says(face, style) for face in faces.values() if face.number not in view["discards"]} - {true, None}
        )
        if true is None:
            return evenly(lies or view["claims"])
        return evenly([true], truth) + evenly(lies or [true], 1 - truth)
    if decision in ("guess", "judge"):
        unseen = faces.keys() - {view["card"], *view["discards"]}
        right = Counter(right_answer(view["claim"], faces[card]) for card in unseen)
        return evenly([answer for answer in right if right[answer] == max(right.values())])
    return yes({"declare": declare, "join": volunteer, "challenge": view["sound_seems_wrong"]}[decision])


def random_donut(decision, view, faces):
    if decision == "claim":
        return evenly(view["claims"])
    return evenly(answers_to(view["style"])) if decision in ("guess", "judge") else yes(0.5)
