heat_template_version: wallaby
description: A web server, and its place in a load balancer's pool.

parameters:
  image: {type: string}
  flavor: {type: string}
  greeting: {type: string}
  subnet: {type: string}
  security_group: {type: string}
  pool: {type: string}
  server_group: {type: string, description: What the alarms know the servers by}

resources:
  setup:
    type: OS::Heat::CloudConfig
    properties:
      cloud_config:
        packages: [nginx]
        write_files:
          - {path: /var/www/html/index.html, content: {get_param: greeting}}

  server:
    type: OS::Nova::Server
    properties:
      image: {get_param: image}
      flavor: {get_param: flavor}
      networks: [{subnet: {get_param: subnet}}]
      security_groups: [{get_param: security_group}]
      metadata: {metering.server_group: {get_param: server_group}}
      user_data_format: RAW
      user_data: {get_resource: setup}

  member:
    type: OS::Octavia::PoolMember
    properties:
      pool: {get_param: pool}
      subnet: {get_param: subnet}
      address: {get_attr: [server, first_address]}
      protocol_port: 80
