"""The tasks that run Barbican; see barbican.sh."""

import sys

from oslo_config import cfg
from reference import CONF, serve


def green():
    # Barbican makes several ConfigOpts, and each looks for its file only in the usual places.
    cfg.find_config_files = lambda *args, **kwargs: [sys.argv[2]]
    CONF([], project="barbican")
    from paste.deploy import loadapp

    serve(loadapp("config:etc/paste.ini", "barbican", relative_to="."), 11)
