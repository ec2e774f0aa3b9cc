import csv
import os
import time
from decimal import Decimal

import pytest


@pytest.fixture(scope="session")
def moons():
    """The sample's rows, as items. Earth's moon has no year of discovery."""
    with open(os.environ["MOONS_CSV"], newline="") as file:
        return [
            {name: cell if name in ("planet", "moon") else Decimal(cell) for name, cell in row.items() if cell}
            for row in csv.DictReader(file)
        ]


@pytest.fixture(scope="session")
def eventually():
    """Repeats a read that may lag, until it gives what is wanted."""

    def check(read, wanted):
        deadline = time.monotonic() + 60
        while (got := read()) != wanted and time.monotonic() < deadline:
            time.sleep(0.05)
        assert got == wanted

    return check
