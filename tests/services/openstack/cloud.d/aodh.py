"""The tasks that set Aodh up and run it; see aodh.sh."""

import sys
from unittest import mock

from reference import CONF, serve


def schema():
    from aodh.cmd.storage import dbsync

    dbsync()


def green():
    from aodh.api.app import build_wsgi_app
    from aodh.api.controllers.v2.alarm_rules import gnocchi

    gnocchi.client = mock.Mock()
    methods = {"aggregation_methods": ["mean", "max", "rate:mean"]}
    gnocchi.client.Client().capabilities.list.return_value = methods
    CONF(sys.argv[1:], project="aodh")  # for the token filter
    serve(build_wsgi_app(sys.argv[1:]), 12)
