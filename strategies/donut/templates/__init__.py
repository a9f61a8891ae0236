"""The strategy file and the rule file that `bluffsim new` copies for Dog Hat Donut."""
