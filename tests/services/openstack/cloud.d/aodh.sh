# Aodh (+12): only the API. Alarms are stored, never evaluated, and no action is ever called.
# There is no Gnocchi; a stand-in says yes when Aodh asks it about a rule.
# shellcheck shell=bash disable=SC2154
listens+=(12)

configure aodh <<INI
[service_credentials]
$login
[api]
paste_config = $dir/etc/paste.ini
INI

{
  urlmap aodh+keystone paste.urlmap:urlmap_factory a-versions '/v2: a-api'
  pipeline a-api 'id token a-app'
  printf '[app:%s]\npaste.app_factory = aodh.api.app:app_factory\nroot = aodh.api.controllers.%s\n' \
    a-versions root.VersionsController a-app v2.root.V2Controller
} >>etc/paste.ini

aodh_setup() {
  new_database aodh
  project run aodh aodh:schema
  run setup "${python[@]}" endpoint aodh alarming 12
}
aodh_start() { project start aodh aodh:green; }
