heat_template_version: wallaby
description: A database for each service, and a web server, on the shared network.

parameters:
  databases: {type: json, description: Each service's name and its database's size.}
  password: {type: string, hidden: true}

resources:
  network:
    type: Hearth::StackReference
    properties: {stack: network}

  database:
    for_each: {get_param: databases}
    type: database.yaml
    properties:
      name: {each: key}
      size: {each: [value, size]}
      network: {get_attr: [network, outputs, id]}
      password: {get_param: password}

  server:
    type: OS::Heat::TestResource
    properties: {value: {get_attr: [network, outputs, cidr]}}

  migration:
    type: Local::Command
    depends_on: database
    properties:
      create: sh migrate.sh
      triggers: {get_file: migrate.sh}

outputs:
  urls: {value: {get_attr: [database, url]}}
  schema: {value: {get_attr: [migration, stdout]}}
