heat_template_version: wallaby
description: >
  Web servers behind a load balancer, with a floating address and a DNS name. A change to the servers
  reaches one at a time.

parameters:
  image: {type: string, default: cirros, constraints: [custom_constraint: glance.image]}
  flavor: {type: string, default: m1.tiny, constraints: [custom_constraint: nova.flavor]}
  external_network: {type: string, default: public}
  domain: {type: string, default: shop.example., description: With its final dot}
  greeting: {type: string, default: Hello}

resources:
  net:
    type: OS::Neutron::Net

  subnet:
    type: OS::Neutron::Subnet
    properties:
      network: {get_resource: net}
      cidr: 10.0.0.0/24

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
        - {protocol: tcp, port_range_min: 80, port_range_max: 80, remote_ip_prefix: 10.0.0.0/24}

  balancer:
    type: OS::Octavia::LoadBalancer
    properties:
      vip_subnet: {get_resource: subnet}

  listener:
    type: OS::Octavia::Listener
    properties:
      loadbalancer: {get_resource: balancer}
      protocol: HTTP
      protocol_port: 80

  pool:
    type: OS::Octavia::Pool
    properties:
      listener: {get_resource: listener}
      protocol: HTTP
      lb_algorithm: ROUND_ROBIN

  monitor:
    type: OS::Octavia::HealthMonitor
    properties:
      pool: {get_resource: pool}
      type: HTTP
      delay: 5
      timeout: 3
      max_retries: 2

  web:
    type: OS::Heat::ResourceGroup
    update_policy:
      rolling_update: {max_batch_size: 1, min_in_service: 1}
    properties:
      count: 2
      resource_def:
        type: member.yaml
        properties:
          image: {get_param: image}
          flavor: {get_param: flavor}
          greeting: {get_param: greeting}
          subnet: {get_resource: subnet}
          security_group: {get_resource: firewall}
          pool: {get_resource: pool}

  address:
    type: OS::Neutron::FloatingIP
    properties:
      floating_network: {get_param: external_network}
      port_id: {get_attr: [balancer, vip_port_id]}

  zone:
    type: OS::Designate::Zone
    properties:
      name: {get_param: domain}
      email: hostmaster@example.com

  www:
    type: OS::Designate::RecordSet
    properties:
      zone: {get_resource: zone}
      name: www
      type: A
      records: [{get_attr: [address, floating_ip_address]}]

outputs:
  url:
    value: {list_join: ['', ['http://www.', {get_param: domain}]]}
  address:
    value: {get_attr: [address, floating_ip_address]}
