"""The game as arrays, with counterfactual regret minimisation and exact best responses over them."""
