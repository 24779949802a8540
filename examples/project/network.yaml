heat_template_version: wallaby
description: >
  The network that staging and production share. In this project OS::Heat::TestResource stands in
  for a cloud's types, so that it runs anywhere.

resources:
  net:
    type: OS::Heat::TestResource
    properties: {value: 10.0.0.0/16}

outputs:
  id: {value: {get_resource: net}}
  cidr: {value: {get_attr: [net, output]}}
