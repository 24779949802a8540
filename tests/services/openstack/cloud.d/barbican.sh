# Barbican (+11): secrets, containers and orders, kept in the database under a key made from DIR/password.
# shellcheck shell=bash disable=SC2154
listens+=(11)

configure barbican <<INI
sql_$(database barbican)
db_auto_create = true
host_href = http://127.0.0.1:$((port + 11))
[simple_crypto_plugin]
kek = $(printf %s "$password" | basenc --base64url)
[oslo_policy]
enforce_new_defaults = true
INI

{
  urlmap barbican paste.urlmap:urlmap_factory b-versions '/v1: b-api'
  pipeline b-api 'token b-context b-version b-app'
  filter b-context barbican.api.middleware.context:ContextMiddleware.factory \
    b-version barbican.api.middleware.microversion:MicroversionMiddleware.factory
  app b-versions barbican.api.app:create_version_app b-app barbican.api.app:create_main_app
} >>etc/paste.ini

barbican_setup() {
  new_database barbican
  run setup "${python[@]}" endpoint barbican key-manager 11
}
barbican_start() { project start barbican barbican:green; }
