heat_template_version: wallaby
description: >
  Web servers behind a load balancer, with a floating address and a DNS name. Alarms on their load
  add and remove servers, and a change reaches one server at a time. Deploy it with --signal-url, the
  URL at which Aodh reaches "hearth serve".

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
    type: OS::Heat::AutoScalingGroup
    properties:
      min_size: 2
      max_size: 5
      rolling_updates: {max_batch_size: 1, min_in_service: 1}
      resource:
        type: member.yaml
        properties:
          image: {get_param: image}
          flavor: {get_param: flavor}
          greeting: {get_param: greeting}
          subnet: {get_resource: subnet}
          security_group: {get_resource: firewall}
          pool: {get_resource: pool}
          server_group: {get_param: OS::stack_id}

  grow:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: 1
      cooldown: 300

  busy:
    type: OS::Aodh::GnocchiAggregationByResourcesAlarm
    properties:
      metric: cpu
      aggregation_method: rate:mean
      granularity: 300
      comparison_operator: gt
      threshold: 240000000000 # nanoseconds in five minutes: 80% of a core
      resource_type: instance
      query:
        str_replace:
          template: '{"=": {"server_group": "STACK"}}'
          params: {STACK: {get_param: OS::stack_id}}
      alarm_actions: [{get_attr: [grow, alarm_url]}]

  shrink:
    type: OS::Heat::ScalingPolicy
    properties:
      auto_scaling_group_id: {get_resource: web}
      adjustment_type: change_in_capacity
      scaling_adjustment: -1
      cooldown: 300

  idle:
    type: OS::Aodh::GnocchiAggregationByResourcesAlarm
    properties:
      metric: cpu
      aggregation_method: rate:mean
      granularity: 300
      comparison_operator: lt
      threshold: 60000000000 # nanoseconds in five minutes: 20% of a core
      resource_type: instance
      query:
        str_replace:
          template: '{"=": {"server_group": "STACK"}}'
          params: {STACK: {get_param: OS::stack_id}}
      alarm_actions: [{get_attr: [shrink, alarm_url]}]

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
