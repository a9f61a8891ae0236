"""The game file that `bluffsim new --game` copies."""
