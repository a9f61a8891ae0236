"""How well a set of rules plays: fairness, length, skill, bluffing and drama."""
