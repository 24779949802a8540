heat_template_version: wallaby
description: Two services from one nested template. It touches nothing outside the database.

parameters:
  domain: {type: string, default: example.org}

resources:
  database:
    type: service.yaml
    metadata: {team: storage}
    properties:
      scheme: postgresql
      host: {list_join: [., [db, {get_param: domain}]]}
      port: 5432

  web:
    type: service.yaml
    metadata: {team: frontend}
    properties:
      host: {list_join: [., [www, {get_param: domain}]]}
      upstreams: [{get_attr: [database, url]}]

outputs:
  url:
    value: {get_attr: [web, url]}
  inventory:
    value: [{get_attr: [database, record]}, {get_attr: [web, record]}]
