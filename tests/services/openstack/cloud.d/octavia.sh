# Octavia (+8): the API and the amphora provider's worker. Objects go through PENDING_* to ACTIVE, and
# a load balancer's address is a real Neutron port. No amphora exists, so no member is ever checked.
# shellcheck shell=bash disable=SC2154
listens+=(8)

configure octavia <<INI
[oslo_messaging]
topic = octavia
[service_auth]
$login
[neutron]
region_name = RegionOne
[controller_worker]
amphora_driver = amphora_noop_driver
compute_driver = compute_noop_driver
image_driver = image_noop_driver
network_driver = reference_network
amp_active_wait_sec = 0
client_ca = $dir/state/octavia/ca.pem
[certificates]
ca_certificate = $dir/state/octavia/ca.pem
ca_private_key = $dir/state/octavia/ca.key
server_certs_key_passphrase = $password
[oslo_policy]
policy_file = $dir/etc/octavia-policy.yaml
INI
# Members may use it, without a role of its own.
printf '"load-balancer:%s": "is_admin:True or rule:load-balancer:admin or rule:load-balancer:owner"\n' \
  read write read-quota >etc/octavia-policy.yaml
plugin reference_network octavia.network.drivers reference_octavia:Network

octavia_setup() {
  new_database octavia
  project run octavia octavia.db.migration.cli upgrade head
  run octavia openssl req -x509 -newkey rsa:2048 -nodes -days 3650 -subj /CN=reference \
    -keyout state/octavia/ca.key -out state/octavia/ca.pem
  run setup "${python[@]}" endpoint octavia load-balancer 8
}
octavia_start() { project start octavia octavia:green; }
