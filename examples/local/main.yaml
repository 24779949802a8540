heat_template_version: wallaby
description: >
  A static site, laid out for releases without downtime. Deploy again with --parameter release=2:
  the new release is written, "current" switches to it in one step, and then the old one goes.

parameters:
  folder: {type: string, default: demo-site}
  title: {type: string, default: Hello from hearth}
  release:
    type: string
    default: '1'
    constraints: [{allowed_pattern: '[A-Za-z0-9][A-Za-z0-9._-]*'}]

resources:
  site:
    type: Local::Directory
    properties:
      path: {get_param: folder}

  content:
    type: release.yaml
    properties:
      site: {get_attr: [site, path]}
      name: {list_join: ['-', [release, {get_param: release}]]}
      title: {get_param: title}

  current:
    type: Local::Symlink
    properties:
      path: {list_join: [/, [{get_attr: [site, path]}, current]]}
      target: {get_attr: [content, name]}

  token:
    type: OS::Heat::RandomString

  settings:
    type: Local::File
    properties:
      path: {list_join: [/, [{get_attr: [site, path]}, site.env]]}
      mode: '0600'
      content:
        str_replace:
          template: "ADMIN_TOKEN=$token\n"
          params: {$token: {get_attr: [token, value]}}

outputs:
  page:
    value: {list_join: [/, [{get_attr: [current, path]}, index.html]]}
  admin_token:
    value: {get_attr: [token, value]}
