"""The tasks that set Swift up and run it; see swift.sh."""

import logging
import os

from reference import port
from swift.common import utils

utils.SWIFT_CONF_FILE = os.path.abspath("state/swift/swift.conf")
utils.ThreadSafeSysLogHandler = lambda *args, **kwargs: (
    logging.StreamHandler()
)  # it knows only syslog
STORES = {"account": 13, "container": 14, "object": 15}


def rings():
    from swift.common.ring import RingBuilder

    for name, offset in STORES.items():
        ring = RingBuilder(part_power=4, replicas=1, min_part_hours=0)
        ring.add_dev(
            dict(region=1, zone=1, weight=1, ip="127.0.0.1", port=port + offset, device="disk")
        )
        ring.rebalance()
        ring.get_ring().save(f"state/swift/{name}.ring.gz")


def green():
    import eventlet.wsgi
    from paste.deploy import loadapp
    from swift.common import wsgi

    def serve(app, offset):
        eventlet.wsgi.server(
            eventlet.listen(("127.0.0.1", port + offset), reuse_port=False),
            app,
            protocol=wsgi.SwiftHttpProtocol,
            capitalize_response_headers=False,
            log_output=False,
        )

    conf = os.path.abspath("etc/swift.conf")
    for name, offset in STORES.items():
        eventlet.spawn(serve, loadapp("config:" + conf, name), offset)
    serve(wsgi.loadapp(conf), 10)
