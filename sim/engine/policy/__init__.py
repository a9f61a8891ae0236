"""Lets a policy network, or an external policy written in Python, make a seat's decisions from compiled code.

Start with `policy_net.py`, which defines steps, options and actions, and runs the network. A player's functions ask it
through `actor.py`, and `features.py` packs its inputs. `rollout_buffer.py` and `position_entry.py` record games for
training. `obs_buffer.py` (compiled) and `external_policy.py` (Python) hand the same steps to an external policy as
batches of observations and action masks.
"""
