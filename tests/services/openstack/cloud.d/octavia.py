"""The tasks that run Octavia; see octavia.sh."""

from octavia.network import base
from octavia.network.drivers.neutron.allowed_address_pairs import AllowedAddressPairsDriver
from octavia.network.drivers.noop_driver.driver import NoopNetworkDriver
from reference import CONF, serve


class Network(NoopNetworkDriver):
    """Asks Neutron about the user's networks and for the VIP port. An amphora's are pretended."""

    def __init__(self):
        super().__init__()
        self.real = AllowedAddressPairsDriver()
        for name in "allocate_vip", "get_qos_policy", "qos_enabled":
            setattr(self, name, getattr(self.real, name))
        for name in "get_network", "get_subnet", "get_port":
            setattr(self, name, self.either(getattr(self.real, name), getattr(self, name)))

    @staticmethod
    def either(real, pretended):
        def get(id, context=None):
            try:
                return real(id, context=context)
            except base.NetworkException:
                if context:  # the API is checking a user's request
                    raise
                return pretended(id)

        return get

    def deallocate_vip(self, vip):
        self.real.deallocate_vip(vip)


def green():
    from octavia.api.app import setup_app
    from octavia.controller.queue.v2.consumer import ConsumerService

    app = setup_app()
    ConsumerService(0, CONF).run()
    serve(app, 8)
