heat_template_version: wallaby
description: A private network with a way out, and a group that lets SSH and one more port in.

parameters:
  external_network: {type: string}
  open_port: {type: number}
  cidr: {type: string, default: 10.0.0.0/24}

resources:
  net:
    type: OS::Neutron::Net

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: net}
      cidr: {get_param: cidr}

  router:
    type: OS::Neutron::Router
    properties:
      external_gateway_info: {network: {get_param: external_network}}

  interface:
    type: OS::Neutron::RouterInterface
    properties:
      router: {get_resource: router}
      subnet: {get_resource: subnet}

  firewall:
    type: OS::Neutron::SecurityGroup
    properties:
      rules:
        - {protocol: tcp, port_range_min: 22, port_range_max: 22}
        - protocol: tcp
          port_range_min: {get_param: open_port}
          port_range_max: {get_param: open_port}

outputs:
  network:
    value: {get_resource: net}
  security_group:
    value: {get_resource: firewall}
