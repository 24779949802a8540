heat_template_version: wallaby
description: A role that can log in, with a generated password.

parameters:
  name: {type: string}
  connections: {type: number}

resources:
  password:
    type: TF::random_password
    properties: {length: 24, special: false}

  role:
    type: TF::postgresql_role
    properties:
      name: {get_param: name}
      login: true
      password: {get_attr: [password, result]}
      connection_limit: {get_param: connections}

outputs:
  name:
    value: {get_attr: [role, name]}
  password:
    value: {get_attr: [password, result]}
