heat_template_version: wallaby
description: >
  Passes the hygiene policies as it stands. With --parameter mode=0644 it gets a warning, and with
  mode=0666 or key_path=service.conf it is refused.

parameters:
  mode: {type: string, default: "0600"}
  key_path: {type: string, default: service.key}

resources:
  secret:
    type: OS::Heat::RandomString
  key:
    type: Local::File
    properties:
      path: {get_param: key_path}
      mode: {get_param: mode}
      content: {get_attr: [secret, value]}
  settings:
    type: Local::File
    properties:
      path: service.conf
      mode: "0644"
      content:
        list_join: ["", ["key_file = ", {get_resource: key}, "\n"]]
