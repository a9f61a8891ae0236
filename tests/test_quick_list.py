"""CI does not run `make test-quick`, so this notices when its list names a test that has moved."""

from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_quick_list_names_tests_that_exist():
    for line in (ROOT / "tests" / "quick.txt").read_text(encoding="utf-8").splitlines():
        path, _, name = line.partition("::")
        assert (ROOT / path).exists(), line
        assert not name or f"def {name}(" in (ROOT / path).read_text(encoding="utf-8"), line
