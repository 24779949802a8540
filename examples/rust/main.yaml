heat_template_version: wallaby
description: Each member of a group gets its name from a plugin in Rust.

resources:
  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: 2
      resource_def: {type: server.yaml}

outputs:
  names: {value: {get_attr: [web, name]}}
