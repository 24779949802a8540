"""Nested stacks are read on demand from a server too."""

import test_skipping
from server import OnPostgresql


class Skipped(test_skipping.Skipped, OnPostgresql):
    pass
