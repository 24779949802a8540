# Designate (+9): API, central and worker. Zones and records go through PENDING to ACTIVE, but there is
# no name server: nothing is sent to one and nothing resolves.
# shellcheck shell=bash disable=SC2154
listens+=(9)

configure designate <<INI
$(printf 'quota_%s = 1000000\n' zones zone_recordsets zone_records)
[storage:sqlalchemy]
$(database designate)
[service:api]
api_base_uri = http://127.0.0.1:$((port + 9))/
[service:worker]
poll_delay = 1
INI

{
  urlmap osapi_dns paste.urlmap:urlmap_factory d-versions '/v2: d-api'
  pipeline d-api 'id d-fault d-invalid token d-context d-slash d-app'
  filter d-fault designate.api.middleware:FaultWrapperMiddleware.factory \
    d-invalid designate.api.middleware:APIv2ValidationErrorMiddleware.factory \
    d-context designate.api.middleware:KeystoneContextMiddleware.factory \
    d-slash designate.api.middleware:NormalizeURIMiddleware.factory
  app d-versions designate.api.versions:factory d-app designate.api.v2:factory
} >>etc/paste.ini

designate_setup() {
  new_database designate
  project run designate designate.cmd.manage database sync
  run setup "${python[@]}" endpoint designate dns 9
}
designate_start() { project start designate designate:green; }
