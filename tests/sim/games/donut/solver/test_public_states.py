import pytest

from bluffsim.sim.games.donut.solver.cfr.public_states import enumerate_states
from bluffsim.sim.games.donut.solver.scope import two_player_game
from tests.sim.games.donut.solver.whole_tree import small


@pytest.mark.parametrize(
    ("variant", "lives"), [("alternating", 2), ("alternating+donut-round", "4/3"), ("donut-round", 3)]
)
def test_a_public_state_stands_for_every_pool_that_reaches_it(variant, lives):
    two_player = two_player_game(small(variant, 8, lives).rules)
    found = list(enumerate_states(two_player))
    pools = {at: set() for at in range(len(found))} | {0: {found[0].pool}}
    for at, state in enumerate(found):
        for pool in pools[at]:
            looks = [[two_player.traits(state.turn, card) for card in cards] for cards in (pool, state.pool)]
            assert looks[0] == looks[1]
            assert len(two_player.claims(state.turn, pool)) == len(state.claims)
            for place, shown in enumerate(pool):
                for following in set(state.follows[:, :, place].ravel().tolist()) - {-1, -2}:
                    left = tuple(card for card in two_player.orders[state.turn + 1] if card in pool and card != shown)
                    assert all(
                        left[state.moved[place, held]] == pool[held] for held in range(len(pool)) if held != place
                    )
                    pools[following].add(left)
    assert sum(map(len, pools.values())) > len(found)
