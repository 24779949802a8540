heat_template_version: wallaby
description: A server whose port, and so its address, outlasts a replacement.

parameters:
  name: {type: string}
  image: {type: string}
  flavor: {type: string}
  key: {type: string}
  network: {type: string}
  security_group: {type: string}
  greeting: {type: string}

resources:
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_param: network}
      security_groups: [{get_param: security_group}]

  setup:
    type: OS::Heat::CloudConfig
    properties:
      cloud_config:
        write_files:
          - {path: /var/www/html/index.html, content: {get_param: greeting}}

  server:
    type: OS::Nova::Server
    properties:
      name: {get_param: name}
      image: {get_param: image}
      flavor: {get_param: flavor}
      key_name: {get_param: key}
      networks: [{port: {get_resource: port}}]
      user_data_format: RAW
      user_data: {get_resource: setup}

outputs:
  server:
    value: {get_resource: server}
  port:
    value: {get_resource: port}
  address:
    value: {get_attr: [port, fixed_ips, 0, ip_address]}
