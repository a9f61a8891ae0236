from types import SimpleNamespace

import pytest
from distributed import Client

from tests.clusters import scheduler_in, worker_in
from tests.processes import PATIENCE


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with (
        scheduler_in(folder) as scheduler,
        worker_in(folder, scheduler.address),
        Client(scheduler.address, set_as_default=False) as client,
    ):
        client.wait_for_workers(1, PATIENCE)
        yield SimpleNamespace(address=scheduler.address, client=client, folder=folder)
