import subprocess
from types import SimpleNamespace

import pytest

from bluffsim.analyses.execution.cluster import pool


def test_on_windows_a_worker_starts_in_a_process_group_that_hears_no_ctrl_c(monkeypatch):
    def popen(command, **options):
        raise LookupError(options)

    windows = SimpleNamespace(Popen=popen, DEVNULL=subprocess.DEVNULL, CREATE_NEW_PROCESS_GROUP=0x200)
    monkeypatch.setattr(pool, "subprocess", windows)
    with pytest.raises(LookupError) as started:
        pool.DaskPool("local", 1)
    assert started.value.args[0]["creationflags"] == 0x200
