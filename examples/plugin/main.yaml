heat_template_version: wallaby
description: Two copies of one template, each of which reads the tags that its owner carries.

resources:
  shop:
    type: service.yaml
    metadata: {team: retail}
  ledger:
    type: service.yaml
    metadata: {team: finance}

outputs:
  contacts:
    value:
      shop: {get_attr: [shop, contact]}
      ledger: {get_attr: [ledger, contact]}
