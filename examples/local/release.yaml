heat_template_version: wallaby
description: One release of the site, in a folder of its own, with a checksum list.

parameters:
  site: {type: string}
  name: {type: string}
  title: {type: string}

resources:
  folder:
    type: Local::Directory
    properties:
      path: {list_join: [/, [{get_param: site}, {get_param: name}]]}

  page:
    type: Local::File
    properties:
      path: {list_join: [/, [{get_attr: [folder, path]}, index.html]]}
      content:
        str_replace:
          template: |
            <!doctype html>
            <meta charset="utf-8">
            <title>$title</title>
            <h1>$title</h1>
            <p>This is $name.</p>
          params: {$title: {get_param: title}, $name: {get_param: name}}

  checksums:
    type: Local::Command
    depends_on: page
    properties:
      create: cd "$RELEASE" && sha256sum index.html
      environment: {RELEASE: {get_attr: [folder, path]}}
      triggers: {get_param: title}

  manifest:
    type: Local::File
    properties:
      path: {list_join: [/, [{get_attr: [folder, path]}, SHA256SUMS]]}
      content: {get_attr: [checksums, stdout]}

outputs:
  name:
    value: {get_param: name}
