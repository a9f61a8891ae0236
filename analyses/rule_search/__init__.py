"""The search behind `sweep --want`, for rules that meet every goal."""
