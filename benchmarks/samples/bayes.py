"""A Dog Hat Donut strategy for number-bluff that weighs each unseen card by how likely it makes the claim."""

from bluffsim.donut import HIGHER, LOWER, SAME, Chance, Claim, View


def claim(view: View, honesty: Chance = 0.4) -> Claim:
    neighbour = view.neighbour
    doubt_rate = (neighbour.doubts + 1) / (neighbour.guesses + 2)
    if view.luck < honesty + 0.4 * (doubt_rate - 0.5):
        return view.truth

    numbers = sorted(card.number for card in view.unseen)
    possible = set(numbers)
    believable = [lie for lie in view.lies if lie.number in possible]
    if not believable:
        return view.truth

    # A claim near the middle gives the least away about which side the card is on.
    middle = numbers[len(numbers) // 2]
    best = sorted(believable, key=lambda lie: abs(lie.number - middle))[:3]
    return best[view.dice.below(len(best))]


def guess(view: View, prior: Chance = 0.5) -> int:
    speaker = view.speaker
    lie_rate = (speaker.lies + 2 * prior) / (speaker.claims + 2)
    said = view.claim.number
    numbers = sorted({card.number for card in view.unseen})
    lies_available = max(1, len(numbers) - 1)

    likelihoods = [(number, 1 - lie_rate if number == said else lie_rate / lies_available) for number in numbers]
    weights = {
        HIGHER: float(sum(weight for number, weight in likelihoods if said > number)),
        LOWER: float(sum(weight for number, weight in likelihoods if said < number)),
        SAME: float(sum(weight for number, weight in likelihoods if said == number)),
    }
    return max(weights, key=weights.get)
