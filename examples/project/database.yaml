heat_template_version: wallaby

parameters:
  name: {type: string}
  size: {type: number}
  network: {type: string}
  password: {type: string, hidden: true}

resources:
  instance:
    type: OS::Heat::TestResource
    properties:
      value:
        str_replace:
          template: SIZE GB on NETWORK
          params: {SIZE: {get_param: size}, NETWORK: {get_param: network}}

  login:
    type: OS::Heat::TestResource
    depends_on: instance
    properties: {value: {get_param: password}}

outputs:
  url: {value: {list_join: ['', ['postgresql://', {get_param: name}, .internal]]}}
