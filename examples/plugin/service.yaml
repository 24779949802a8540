heat_template_version: wallaby
plugins: [acme]

outputs:
  contact:
    value:
      str_replace:
        template: TEAM@example.com
        params:
          TEAM: {parent_tag: team}
