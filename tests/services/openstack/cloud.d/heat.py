"""The tasks that set Heat up and run it; see heat.sh."""

import sys
import types

from reference import CONF, connect, publish, serve


def setup():
    keystone = connect().identity
    publish(keystone, "heat", "orchestration", 6, "/v1/%(project_id)s")
    publish(keystone, "heat-cfn", "cloudformation", 7, "/v1")

    def user(name, domain):
        return keystone.find_user(name, domain_id=domain) or keystone.create_user(
            name=name, domain_id=domain, password=keystone.session.auth._password
        )

    domain = keystone.find_domain("heat") or keystone.create_domain(name="heat")
    keystone.assign_domain_role_to_user(
        domain, user("heat_domain_admin", domain.id), keystone.find_role("admin")
    )
    user("heat", "default")  # the trustee
    keystone.find_role("heat_stack_user") or keystone.create_role(name="heat_stack_user")


def green():
    import eventlet
    from heat.api.aws import ec2token
    from heat.common import config, messaging
    from oslo_log import log

    log.register_options(CONF)
    CONF(sys.argv[1:], project="heat")
    log.setup(CONF, "heat")
    config.set_config_defaults()
    messaging.setup()
    # Debian's Keystone checks signatures only for a service that shows its own token, and Heat 19
    # shows none. Later Heats log in for that call, so this one does too.
    session = connect().session
    ec2token.requests = types.SimpleNamespace(
        post=lambda url, data, headers, **_: session.post(
            url, data=data, headers=headers, raise_exc=False
        )
    )
    # Debian's oslo.messaging strips a context before notifying, which Heat 19's trust context does
    # not survive: every scaling signal would fail. Nobody listens for notifications here.
    from heat.engine import notification

    notification.notify = lambda *args: None
    # Heat 19 asks this client about an extension in a way that only its Neutron client knows.
    from heat.engine.clients.os.openstacksdk import OpenStackSDKPlugin

    OpenStackSDKPlugin.has_extension = lambda *args: True
    # Heat reads its Swift client's URL before the client has logged in, which spoils the first
    # attribute of a container that it reads. The comparison needs the right values.
    from heat.engine.clients.os.swift import SwiftClientPlugin

    def create_logged_in(plugin, create=SwiftClientPlugin._create):
        client = create(plugin)
        client.get_auth()
        return client

    SwiftClientPlugin._create = create_logged_in
    from heat.engine.service import EngineService

    EngineService(CONF.host, "engine").start()
    eventlet.spawn(serve, config.load_paste_app("heat-api-cfn"), 7)
    serve(config.load_paste_app("heat-api"), 6)
