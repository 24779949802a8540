heat_template_version: wallaby
plugins: {naming: '>=1.0'}

outputs:
  name: {value: {host_name: example.org}}
