"""Trains sb3-contrib's MaskablePPO against three `regular` bots, and seats the result.

pip install pettingzoo "gymnasium>=1.4" cloudpickle sb3-contrib
python examples/maskable_ppo.py [steps] [games to judge it by]
"""

import sys

import numpy as np
import torch
from gymnasium.spaces import Box
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv

import bluffsim
from bluffsim import rl

VARIANT, AGAINST = "multi-card:max_turns=200", "regular"  # a beginner's games might never end


def scaled(observations):
    """Flags and counts up to 127 lie side by side."""
    return np.log1p(observations, dtype=np.float32)


class Games(VecEnv):
    """Stable-Baselines3 has a vector interface of its own, which resets in the same step."""

    def __init__(self, envs: rl.VectorEnvironment, seed: int):
        self.envs, self.first_seed = envs, seed
        seen = envs.single_observation_space
        super().__init__(envs.num_envs, Box(scaled(seen.low), scaled(seen.high)), envs.single_action_space)

    def reset(self):
        return scaled(self.envs.reset(seed=self.first_seed)[0])

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observations, rewards, terminated, truncated, info = self.envs.step(self.actions)
        infos = [{} for _ in range(self.num_envs)]
        for row in np.flatnonzero(truncated):
            infos[row] = {"TimeLimit.truncated": True, "terminal_observation": scaled(info["final_obs"][row])}
        return scaled(observations), rewards, terminated | truncated, infos

    def env_method(self, name, *args, indices=None, **kwargs):
        return getattr(self.envs, name)(*args, **kwargs)  # MaskablePPO calls action_masks

    def get_attr(self, name, indices=None):
        return [getattr(self.envs, name)] * self.num_envs

    def set_attr(self, name, value, indices=None):
        setattr(self.envs, name, value)

    def env_is_wrapped(self, wrapper, indices=None):
        return [False] * self.num_envs

    def close(self):
        self.envs.close()


def train(steps: int) -> MaskablePPO:
    envs = rl.vector_env(VARIANT, num_envs=1024, against=AGAINST, autoreset_mode="SameStep")
    model = MaskablePPO(
        "MlpPolicy",
        Games(envs, seed=1),
        learning_rate=lambda left: 0.003 * left,
        n_steps=32,
        batch_size=2048,
        n_epochs=2,
        gamma=1,
        gae_lambda=0.8,
        ent_coef=0.01,
        policy_kwargs={"activation_fn": torch.nn.ReLU},
        seed=1,
        device="cpu",
    )
    return model.learn(steps)


def main(steps: int = 8_000_000, games: int = 20_000) -> None:
    torch.set_num_threads(1)
    model = train(steps)

    def best(observations, masks):
        return model.predict(scaled(observations), action_masks=masks, deterministic=True)[0]

    # Another seed than the one that it was trained on.
    print(bluffsim.run(VARIANT, strategy=[rl.Policy(best, name="ppo"), AGAINST], games=games, seed=2))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:3]))
