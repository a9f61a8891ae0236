"""The result of a rule search (`sweep --want`): its page, its chart and its rule file. Start with `result.py`."""
