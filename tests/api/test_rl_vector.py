"""The vector environment, and the seat for a policy that was trained on it."""

import copy

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, NormalizeObservation, RecordEpisodeStatistics
from scipy.special import softmax

import bluffsim
from bluffsim import rl
from bluffsim.sim.engine.policy.policy_net import UNIT_BITS, WEIGHT_BITS
from bluffsim.sim.variant_loader import ruleset
from bluffsim.strategies.learned import model_store
from bluffsim.strategies.loading.external import space_spec_for

CHEAT = "up-down+passing+jokers:max_cards=3,miscount=1,callers=random,max_turns=150"
DONUT = "alternating+judge+open-season+animal-activity+donut-round:recall=0.5,players=5"


def scrambled(observations, masks, salt=0):
    """A legal action that depends on every feature, and on nothing else."""
    key = observations.astype(np.int64) @ np.arange(1, observations.shape[1] + 1) ** 2 + salt
    return (masks.cumsum(axis=1) > (key % 1009 % masks.sum(axis=1))[:, None]).argmax(axis=1)


def even(observations, masks):
    return masks


def episodes(env, games, seed=1):
    """By game: its reward, whether it was cut off, and its last observation."""
    observations, info = env.reset(seed=seed)
    found = {}
    while not found.keys() >= set(range(1, games + 1)):
        observations, rewards, terminated, truncated, info = env.step(scrambled(observations, info["action_mask"]))
        assert env.observation_space.contains(observations) and info["action_mask"].any(axis=1).all()
        assert not rewards[~terminated].any() and not (terminated & truncated).any()
        for row in np.flatnonzero(terminated | truncated):
            last, game = info.get("final_obs", observations)[row], info.get("final_info", info)["game"][row]
            found[game] = float(rewards[row]), bool(truncated[row]), last.tolist()
    return {game: found[game] for game in range(1, games + 1)}


@pytest.mark.parametrize("variant", [CHEAT, DONUT], ids=["cheat", "donut"])
def test_it_plays_the_games_of_a_run_in_which_its_policy_is_seated(variant):
    rival, players = rl.Policy(even, name="rival", chances=True), ruleset(variant).rules.players
    against = ["adaptive", rival, *["simple"] * (players - 3)]
    played = episodes(rl.vector_env(variant, num_envs=7, against=against), 60)
    for seat in range(players):
        from_agent = [rl.Policy(scrambled), *against]
        line_up = [from_agent[(at - seat) % players] for at in range(players)]
        winners = bluffsim.run(variant, strategy=line_up, fixed_seats=True, games=60, seed=1, rows=True).rows["winner"]
        for game in range(seat + 1, 61, players):
            winner = winners.fillna(0)[game - 1]
            reward = 1 if winner == seat + 1 else -1 / (players - 1) if winner else 0
            assert played[game][:2] == (pytest.approx(reward), not winner)
    assert len({reward for reward, *_ in played.values()}) > 1


def test_neither_the_size_nor_the_way_of_resetting_changes_a_game():
    one = episodes(rl.vector_env(CHEAT, num_envs=1, against="simple"), 12)
    same_step = rl.vector_env(CHEAT, num_envs=5, against="simple", autoreset_mode=AutoresetMode.SAME_STEP)
    assert same_step.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    assert one == episodes(same_step, 12) == episodes(same_step, 12) != episodes(same_step, 12, seed=2**64 - 1)
    dealt = same_step.reset(seed=1)[1]["game"]
    assert list(dealt) == [1, 2, 3, 4, 5] and list(same_step.reset()[1]["game"]) == [6, 7, 8, 9, 10]


def test_the_last_observation_is_of_the_table_as_it_ended():
    env = rl.vector_env("classic:max_turns=1,opening_rank=A", num_envs=20, against="trusting", seat=1)
    first, info = env.reset(seed=1)
    last, _, _, truncated, _ = env.step(info["action_mask"].argmax(axis=1))
    hand = slice(env.fields["play"].start, env.fields["play"].start + 16)
    assert truncated.all() and set(first[:, hand].sum(axis=1)) == {13} and set(last[:, hand].sum(axis=1)) == {12}
    again, rewards, terminated, truncated, info = env.step(np.full(20, -1))  # these are ignored
    assert set(again[:, hand].sum(axis=1)) == {13} and not (rewards.any() or terminated.any() or truncated.any())


def test_picking_a_rank_shows_the_hand_from_that_rank():
    env = rl.vector_env("classic", num_envs=13, against="simple", seat=1)
    first, info = env.reset(seed=1)
    picks = env.action_names.index("rank 1") + np.arange(13)
    assert (np.flatnonzero(info["action_mask"][0]) == picks).all() and list(first[0, :3]) == [1, 0, 1]
    second = env.step(picks)[0]

    def hand(observation):  # the even places come first, and then the odd
        return observation[env.fields["play"]][:16].reshape(2, 8).T.ravel()[:13]

    assert all(list(np.roll(hand(first[row]), -row)) == list(hand(second[row])) for row in range(13))


def test_a_learned_players_networks_play_as_well_from_outside():
    rules = ruleset("multi-card")
    space_spec, networks, sizes = space_spec_for(rules), model_store.learned_for(rules).networks, []

    def chances(observations, masks):
        sizes.append(len(masks))
        scores = np.zeros(masks.shape)
        for part, layers in zip(space_spec.heads, networks, strict=True):
            units, own = observations[:, part.features] * 2.0**UNIT_BITS, observations[:, part.decisions[0]] == 1
            for depth, (weights, biases) in enumerate(layers):
                sums = units @ weights + biases * (1 if depth else 2.0**UNIT_BITS)
                units = np.maximum(sums / 2**WEIGHT_BITS, 0)
            scores[np.ix_(own, list(part.numbers.values()))] = sums[np.ix_(own, list(part.numbers))]
        return softmax(np.where(masks, scores * np.log(2) / 2 ** (WEIGHT_BITS + UNIT_BITS), -np.inf), axis=1)

    result = bluffsim.run(
        "multi-card", strategy=[rl.Policy(chances, chances=True), "learned"], games=600, seed=1, rows=True
    )
    assert 0.18 < result.strategies["win_rate"].iloc[0] < 0.32 and max(sizes) > 20


def test_a_policy_goes_wherever_a_strategy_does():
    policy, common = rl.Policy(even, name="coin", chances=True), {"variant": "number-bluff", "seed": 1, "games": 40}
    result = bluffsim.run(strategy=[policy, "simple"], rows=True, decisions=5, **common)
    assert "coin" in set(result.decisions["strategy"]) and not result.warnings
    assert bluffsim.run(strategy=[policy, "simple"], rows=True, **common).rows.equals(result.rows)
    assert not bluffsim.replay(result, game=7, strategy=policy).warnings
    plain = bluffsim.Strategy(guess=lambda view: view.claim.believed, base="simple")
    assert "coin" in str(bluffsim.compare(policy, plain, "simple", compile=False, **common))


def test_gymnasiums_wrappers_take_it():
    bare = rl.vector_env("number-bluff", num_envs=8, against="simple")
    env = NormalizeObservation(RecordEpisodeStatistics(bare))
    info, ended = env.reset(seed=1)[1], []
    env.action_space.seed(1)
    for _ in range(30):
        info = env.step(env.action_space.sample(mask=tuple(info["action_mask"])))[4]
        ended += list(info["episode"]["r"][info["_episode"]]) if "episode" in info else []
    assert len(ended) > 8 and all(reward in (1, pytest.approx(-1 / 3)) for reward in ended)
    assert [each["game"] for each in DictInfoToList(bare).reset(seed=1)[1]] == list(range(1, 9))


@pytest.mark.parametrize(
    ("function", "chances", "message"),
    [
        (
            lambda _, masks: masks.argmin(axis=1),
            False,
            r"action \d+ \(.*\) in row 0, whose mask allows only: .*\n.*game 1, seat 1",
        ),
        (lambda _, masks: masks.argmax(axis=1) - 99, False, r"the action -\d+ in row 0"),
        (lambda _, masks: masks.argmax(axis=1) / 1, False, r"float64 of shape \(\d+,\), in place of a whole number"),
        (lambda _, masks: masks.argmax(axis=1)[:, None], False, r"int64 of shape \(\d+, 1\), in place of"),
        (lambda _, masks: (masks.argmax(axis=1), None), False, "a tuple that is no array"),
        (lambda _, masks: None, False, "'None', in place of"),
        (lambda seen, _: seen @ np.ones(3), False, r"raised ValueError: .*\n.* of 278 numbers"),
        (lambda _, masks: masks.argmax(axis=1), True, "in place of a chance for each action"),
        (lambda _, masks: ~masks, True, "the chances 0, 0.* not all 0"),
        (lambda _, masks: masks * np.nan, True, "the chances nan"),
    ],
)
def test_a_wrong_answer_gets_one_message(function, chances, message):
    with pytest.raises(bluffsim.StrategyError, match=f"The policy 'mine' failed: .*{message}"):
        policy = rl.Policy(function, name="mine", chances=chances)
        bluffsim.run("number-bluff", strategy=[policy, "simple"], fixed_seats=True, games=9, seed=1)


def test_wrong_input():
    env = rl.vector_env("number-bluff", num_envs=3, against="simple")
    with pytest.raises(bluffsim.InputError, match="Call reset"):
        env.step([0, 0, 0])
    legal = env.reset(seed=1)[1]["action_mask"].argmax(axis=1)
    for actions in ([*legal[:2], 99], legal[:2], legal / 1, 0, None):
        with pytest.raises(bluffsim.InputError, match=r"step\(\) was given"):
            env.step(actions)
    after = env.step(legal)[0]
    env.reset(seed=1)
    assert (after == env.step(legal)[0]).all()
    for given, message in [
        ({"num_envs": 0}, "num_envs"),
        ({"seat": 5}, "The seat"),
        ({"against": [None, "simple"]}, "seat="),
        ({"against": ["simple"] * 4}, "only 3 other seats"),
        ({"autoreset_mode": "Never"}, "'NextStep', 'SameStep' or 'Disabled'"),
    ]:
        with pytest.raises(bluffsim.InputError, match=message):
            rl.vector_env("number-bluff", **given)
    with pytest.raises(bluffsim.InputError, match="seat 4 had no choice"):
        rl.vector_env("classic:max_turns=1,callers=next", num_envs=1, against="simple", seat=4).reset()
    with pytest.raises(bluffsim.InputError, match="cannot be called"):
        rl.Policy("model.zip")
    with pytest.raises(bluffsim.InputError, match=r"rl\.Policy"):
        bluffsim.run(strategy=even)


def test_a_copy_is_refused_plainly():
    with pytest.raises(bluffsim.InputError, match="neither copied nor pickled"):
        copy.deepcopy(rl.vector_env("multi-card", num_envs=1, against="simple"))


def observed(env, seed, steps=40):
    """By step and row."""
    observations, info = env.reset(seed=seed)
    seen = [observations]
    for _ in range(steps):
        observations, *_, info = env.step(scrambled(observations, info["action_mask"]))
        seen.append(observations)
    return np.array(seen)


def test_with_a_list_of_seeds_each_row_plays_its_own_seeds_games():
    against = [rl.Policy(even, name="rival", chances=True), "simple"]
    many, one = (rl.vector_env("number-bluff", num_envs=size, against=against) for size in (3, 1))
    seeds = [7, 2**64 - 1, 7]
    seen = observed(many, seeds)
    assert all((seen[:, row] == observed(one, seed)[:, 0]).all() for row, seed in enumerate(seeds))
    assert (seen[:, 0] != seen[:, 1]).any() and (many.game_seeds, many.game_seed, one.game_seed) == (seeds, None, 7)
    many.reset(seed=np.array([1, 2, 3]))
    assert list(many.reset(seed=[5, None, 5])[1]["game"]) == [1, 2, 1] and many.game_seeds == [5, 2, 5]
    for wrong, message in [([1, 2], "one for each game"), ([1, 2, -3], "The seed")]:
        with pytest.raises(bluffsim.InputError, match=message):
            many.reset(seed=wrong)
    assert many.game_seeds == [5, 2, 5]


def test_a_reset_mask_deals_only_where_it_says():
    env = rl.vector_env("number-bluff", num_envs=4, against="simple", autoreset_mode="Disabled")
    with pytest.raises(bluffsim.InputError, match="Call reset"):
        env.reset(options={"reset_mask": np.arange(4) == 0})
    observations, info = env.reset(seed=1)
    rewards_by_game = {}
    while not rewards_by_game.keys() >= set(range(1, 9)):
        observations, rewards, over, _, info = env.step(scrambled(observations, info["action_mask"]))
        if over.any():
            rewards_by_game |= dict(zip(info["game"][over], rewards[over], strict=True))
            with pytest.raises(bluffsim.InputError, match="is over"):
                env.step(info["action_mask"].argmax(axis=1))
            before, (observations, info) = observations, env.reset(options={"reset_mask": over})
            assert (observations[~over] == before[~over]).all()
    usual = episodes(rl.vector_env("number-bluff", num_envs=4, against="simple"), 8)
    assert all(rewards_by_game[game] == reward for game, (reward, *_) in usual.items())
    for options in ({"reset_mask": [0, 1]}, {"reset_mask": np.arange(4)}, {"game": 1}):
        with pytest.raises(bluffsim.InputError, match="reset_mask"):
            env.reset(options=options)


def test_episode_statistics_are_right_when_games_restart_in_the_same_step():
    bare = rl.vector_env("number-bluff", num_envs=1, against="simple", autoreset_mode="SameStep")
    env = RecordEpisodeStatistics(bare)
    info, ends = env.reset(seed=1)[1], [0]
    for step in range(1, 40):
        *_, terminated, _, info = env.step(info["action_mask"].argmax(axis=1))
        ends += [step] * int(terminated[0])
    assert len(ends) > 3 and list(env.length_queue) == list(np.diff(ends))
