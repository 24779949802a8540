# The database comes from HEARTH_DB, since a checkout does not last.
lock-timeout: 10m
strict: true

stacks:
  network: {template: network.yaml}
  staging:
    template: app.yaml
    environment: [staging.yaml]
    parameter-env: {password: DATABASE_PASSWORD}
  production:
    template: app.yaml
    environment: [production.yaml]
    parameter-env: {password: DATABASE_PASSWORD}
