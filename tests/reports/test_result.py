"""What every result shares."""

import subprocess
import sys

import bluffsim

NO_CHART = """
import sys
import bluffsim

for name in bluffsim.__all__:
    getattr(bluffsim, name)
result = bluffsim.run("number-bluff", strategy="simple", games=20)
print(result, result.to_json(), result.to_csv())
assert "matplotlib" not in sys.modules
"""


def test_matplotlib_is_imported_only_to_draw():
    done = subprocess.run([sys.executable, "-c", NO_CHART], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_what_a_user_adds_to_a_result_stays_out_of_its_json():
    result = bluffsim.run("number-bluff", strategy="simple", games=20, seed=1)
    before = result.to_json()
    result.note = object()
    assert result.to_json() == before
