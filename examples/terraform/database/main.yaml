heat_template_version: wallaby
description: >
  A PostgreSQL database with an owner and a reader, each with a new password. It needs the providers
  postgresql and random, and a server on which the given user may create roles and databases.

parameters:
  host: {type: string, default: 127.0.0.1}
  port: {type: number, default: 5432}
  username: {type: string, default: postgres}
  password: {type: string, hidden: true}
  sslmode: {type: string, default: require}
  name: {type: string, default: shop}
  connections: {type: number, default: 10, description: How many each role may have at once.}

resources:
  # Every postgresql resource here, and in the stacks below, uses these settings.
  server:
    type: TF::Provider::postgresql
    properties:
      host: {get_param: host}
      port: {get_param: port}
      username: {get_param: username}
      password: {get_param: password}
      sslmode: {get_param: sslmode}

  owner:
    type: role.yaml
    properties:
      name: {list_join: [_, [{get_param: name}, owner]]}
      connections: {get_param: connections}

  reader:
    type: role.yaml
    properties:
      name: {list_join: [_, [{get_param: name}, reader]]}
      connections: {get_param: connections}

  database:
    type: TF::postgresql_database
    properties:
      name: {get_param: name}
      owner: {get_attr: [owner, name]}

  reading:
    type: TF::postgresql_default_privileges
    properties:
      database: {get_attr: [database, name]}
      schema: public
      owner: {get_attr: [owner, name]}
      role: {get_attr: [reader, name]}
      object_type: table
      privileges: [SELECT]

outputs:
  owner_password:
    value: {get_attr: [owner, password]}
  reader_password:
    value: {get_attr: [reader, password]}
