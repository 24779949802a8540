"""The tasks that run Designate; see designate.sh."""

import sys

from reference import CONF, port, serve


def green():
    from designate import context, dnsutils, utils
    from designate.central import service as central
    from designate.objects.adapters import DesignateAdapter
    from designate.worker import service as worker
    from designate.worker import tasks
    from oslo_log import log
    from paste.deploy import loadapp

    utils.read_config("designate", sys.argv)
    log.setup(CONF, "designate")
    # In place of a name server: it hears nothing and is always up to date.
    dnsutils.notify = lambda *args, **kwargs: None
    tasks.zone.PollForZone._get_serial = lambda task: task.zone.serial

    store, admin = central.Service(), context.DesignateContext.get_admin_context(all_tenants=True)
    store.start()
    pool = store.storage.get_pool(admin, CONF["service:central"].default_pool_id)
    if not pool.targets:
        here = {"host": "127.0.0.1", "port": port + 9}
        store.storage.update_pool(
            admin,
            DesignateAdapter.parse(
                "YAML",
                {
                    "ns_records": [{"hostname": "ns.reference.test.", "priority": 1}],
                    "nameservers": [here],
                    "targets": [{"type": "fake", "masters": [here], "options": here}],
                },
                pool,
            ),
        )
    worker.Service().start()
    serve(loadapp("config:etc/paste.ini", "osapi_dns", relative_to="."), 9)
