heat_template_version: wallaby
description: |
  Two web servers on a network of their own. The first has a public address and a data volume.

    hearth deploy site -t main.yaml --os-cloud mycloud --parameter image=debian-12

parameters:
  image:
    type: string
    default: cirros
    constraints: [{custom_constraint: glance.image}]
  flavor:
    type: string
    default: m1.tiny
    constraints: [{custom_constraint: nova.flavor}]
  external_network:
    type: string
    default: public
    constraints: [{custom_constraint: neutron.network}]
  open_port: {type: number, default: 80}
  gigabytes: {type: number, default: 1}
  greeting:
    type: string
    default: Hello
    description: It goes into user_data, so a change replaces the servers.

resources:
  network:
    type: network.yaml
    properties:
      external_network: {get_param: external_network}
      open_port: {get_param: open_port}

  key:
    type: OS::Nova::KeyPair
    properties:
      name: {get_param: "OS::stack_name"}
      save_private_key: true

  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: 2
      resource_def:
        type: server.yaml
        properties:
          name: {list_join: ["-", [{get_param: "OS::stack_name"}, web, "%index%"]]}
          image: {get_param: image}
          flavor: {get_param: flavor}
          key: {get_resource: key}
          network: {get_attr: [network, network]}
          security_group: {get_attr: [network, security_group]}
          greeting: {get_param: greeting}

  address:
    type: OS::Neutron::FloatingIP
    properties:
      floating_network: {get_param: external_network}
      port_id: {get_attr: [web, resource.0.port]}

  data:
    type: OS::Cinder::Volume
    properties:
      size: {get_param: gigabytes}

  mount:
    type: OS::Cinder::VolumeAttachment
    properties:
      instance_uuid: {get_attr: [web, resource.0.server]}
      volume_id: {get_resource: data}

outputs:
  address:
    value: {get_attr: [address, floating_ip_address]}
  private_addresses:
    value: {get_attr: [web, address]}
  private_key:
    value: {get_attr: [key, private_key]}
