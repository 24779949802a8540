heat_template_version: wallaby
description: Describes one service, with the metadata that its parent gave it.

parameters:
  scheme: {type: string, default: https}
  host: {type: string}
  port:
    type: number
    default: 8443
    constraints: [{range: {min: 1, max: 65535}}]
  upstreams: {type: comma_delimited_list, default: []}

resources:
  address:
    type: OS::Heat::Value
    properties:
      value:
        make_url:
          scheme: {get_param: scheme}
          host: {get_param: host}
          port: {get_param: port}

outputs:
  url:
    value: {get_attr: [address, value]}
  record:
    value:
      url: {get_attr: [address, value]}
      upstreams: {get_param: upstreams}
      labels: {resource_facade: metadata}
