"""Encodes Cheat's views as numbers and its plays as numbered actions, for the environments in `sim/envs/`.

A play takes several actions: one for each card laid, and then one for the claim.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

from bluffsim.sim.envs.encoding import Encoding, Features, one_hot
from bluffsim.sim.games.cheat.cards import ACE, JOKER, PASS, Cards, Play, is_lie, lay
from bluffsim.sim.games.cheat.counters import COUNTERS
from bluffsim.sim.games.cheat.interactive.view_builder import make_view
from bluffsim.sim.games.cheat.kernels.block import CheatBlock
from bluffsim.sim.games.cheat.rules import RANK_NAMES
from bluffsim.sim.games.cheat.view import View

_RANKS, _CARDS = range(2, ACE + 1), range(2, JOKER + 1)
_PASS, _FIRST_CARD, _FIRST_CLAIM = 2, 3, 3 + len(_CARDS)
_MAX_OF_A_RANK = 15  # the limit of a count; claims may add up to more than the deck has
_RECORD = ("plays", "passes", "called", "caught", "chances", "calls", "right_calls")


def _laid(draft: Sequence[int]) -> Cards:
    return Cards(sum(1 << 4 * _CARDS[action - _FIRST_CARD] for action in draft if _FIRST_CARD <= action < _FIRST_CLAIM))


def _counts(cards: Cards) -> list[int]:
    return [cards.count(rank) for rank in _CARDS]


class CheatEncoding(Encoding):
    private_columns = ("spotted",)

    @cached_property
    def _claims(self) -> list[tuple[int, int]]:
        """Every claim action, as its rank and how many more cards are claimed than laid."""
        miscounts = sorted(range(-self.rules.miscount, self.rules.miscount + 1), key=abs)
        return [(rank, extra) for extra in miscounts for rank in _RANKS]

    def _actions(self) -> Iterator[str]:
        yield "pass"
        yield from (f"lay {RANK_NAMES[rank]}" for rank in _CARDS)
        yield from (f"claim {RANK_NAMES[rank]}" + (f" {extra:+}" if extra else "") for rank, extra in self._claims)

    def sample(self) -> View:
        return make_view("play", settings=dict(self.rules))

    def features(self, view: View, draft: Sequence[int]) -> Features:
        rules, table, laid = view.rules, (view.me, *view.opponents), _laid(draft)
        copies, cards = max(rules.copies, rules.jokers), len(_RANKS) * rules.copies + rules.jokers
        flags = ("may_pass", "is_lead", "is_last_play", "spotted_miscount")
        return {
            "hand": (_counts(view.hand - laid), copies),
            "laid": (_counts(laid), copies),
            "my_pile": (_counts(view.my_pile), copies),
            "pile_claims": (_counts(view.pile_claims), _MAX_OF_A_RANK),
            "unseen": (_counts(view.unseen), copies),
            "allowed": ([rank in view.allowed for rank in _RANKS], 1),
            "in_play": ([rank in view.in_play for rank in _RANKS], 1),
            "rank": ([rank == view.rank for rank in _RANKS], 1),
            "count": ([view.count], rules.max_cards),
            **{flag: ([getattr(view, flag)], 1) for flag in flags},
            "pile_size": ([view.pile_size], cards * (1 + rules.miscount)),
            "passes": ([view.passes], rules.players),
            "turn": ([view.turn], rules.max_turns),
            "seat": (one_hot(view.me.seat - 1, rules.players), 1),
            "mover": ([player.seat == view.mover.seat for player in table], 1),
            "hand_sizes": ([player.hand_size for player in table], cards),
            "seen": ([count for player in view.opponents for count in _counts(player.seen)], copies),
            "rumoured": ([count for player in table for count in _counts(player.rumoured)], _MAX_OF_A_RANK),
            "claimed": ([rank in player.claimed for player in table for rank in _RANKS], 1),
            **{f"record_{name}": ([getattr(player, name) for player in table], rules.max_turns) for name in _RECORD},
            **({"stock_size": ([view.stock_size], cards)} if self.rules.pass_draws or self.rules.rule_files else {}),
            **self.counters(view),
        }

    @property
    def last_turn(self) -> int:
        return int(self.rules.max_turns)

    def hidden(self, t: CheatBlock, seats: Sequence[int]) -> Features:
        copies = max(t.rules.copies, t.rules.jokers)
        return {
            "hands": ([count for seat in seats for count in _counts(Cards(t.hand[seat, 0]))], copies),
            "pile": (_counts(Cards(t.pile[0])), copies),
            "stock": (_counts(Cards(t.stock[0])), copies),
            "played": (_counts(Cards(t.laid[0])), copies),
            "lie": ([is_lie(Cards(t.laid[0]), t.said_rank[0], t.said_count[0])], 1),
        }

    def unread_counts(self, names_read: frozenset[str]) -> tuple[int, ...]:
        read = _RECORD if self.rules.rule_files else names_read.intersection(_RECORD)
        return tuple(counter for counter, name in enumerate(COUNTERS.names) if name not in read)

    def legal(self, decision: str, view: View, draft: Sequence[int]) -> list[int]:
        size, rules, left = len(draft), view.rules, view.hand - _laid(draft)
        actions = [_PASS] if view.may_pass and not draft else []
        if size < rules.max_cards + rules.miscount:
            actions += [action for action, rank in enumerate(_CARDS, _FIRST_CARD) if rank in left]
        for action, (rank, extra) in enumerate(self._claims if draft else (), _FIRST_CLAIM):
            if rank in view.allowed and 1 <= size + extra <= rules.max_cards:
                actions.append(action)
        return actions

    def answer(self, decision: str, view: View, draft: Sequence[int]) -> Play | None:
        if draft[-1] < _FIRST_CLAIM:
            return PASS if draft[-1] == _PASS else None
        (rank, extra), laid = self._claims[draft[-1] - _FIRST_CLAIM], _laid(draft)
        return lay(laid, rank, len(laid) + extra)


ENCODING = CheatEncoding
