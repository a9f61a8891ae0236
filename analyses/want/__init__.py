"""The search behind `sweep --want`: rules that meet every goal."""
