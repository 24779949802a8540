"""Where hearth differs from Heat on purpose.

Each pattern is of CASE/RESOURCE/STAGE/FACT. Its words are those of the row in docs/compatibility.md
that gives the reason. A pattern that starts with a case's name must match something in that case.
"""

NULL_SENT = "Sends null, which the service refuses"
READ_ONLY = "Sends an update, which Neutron refuses"
SECOND_RULE = "Makes a second rule first"
LEFT_BEHIND = "Leaves the old value in the cloud"
CACHED = "Gives the list as it was when it first read it"
NAMELESS = "Leaves it without a name"

DIFFERENCES = {
    r"swift/shared/\w+/replaced": "Replaces the container",
    r"designate/(www|zone)/remove/\w+/(description|ttl)": LEFT_BEHIND,
    r"designate/(www|zone)/\w+/\w+/version": "`version` is higher",
    r"catalog/region/remove/failed": NULL_SENT,
    r"catalog/service/remove/\w+/description": LEFT_BEHIND,
    r"keystone/\w+/remove/\w+/(description|tags|default_project_id|email)": LEFT_BEHIND,
    r"keystone/(domain|stack)/destroy/\w+": "Fails unless it is disabled",
    r"barbican/\w+/\w+/show/.*": "Gives the headings of its client's table",
    r"barbican/\w+/\w+/object/(meta/)?name": NAMELESS,
    r"barbican/pair/\w+/object/meta/pass_?phrase": "the key is not encrypted",
    r"glance/(resting|shared)/\w+/(object|show)/name": NAMELESS,
    r"glance/image/create/(object|show)/[ab]": "Sets them only in an update",
    r"glance/image/remove/failed": NULL_SENT,
    r"glance/shared/update/failed": "Sends them as a property",
    r"sizes/aggregate/\w+/\w+/metadata/.": LEFT_BEHIND,
    r"sizes/flavor/remove/object/access": "Leaves it to no project",
    r"sizes/type/remove/failed": NULL_SENT,
    r"remote_stacks/abroad/\w+/object/.*": "Makes the stack in its own project",
    r"older_addresses/address/\w+/show": "Gives null as `show`",
    r"(older_addresses)/server_./\w+/object/addresses/.*": "Nova shows a floating address late",
    r"octavia/\w+/\w+/attributes/(pools|rules|listeners)": CACHED,
    r"octavia/(balancer|listener|policy)/remove/\w+/name": NAMELESS,
    r"octavia/(member|pool)/remove/\w+/(tags|name|session_persistence)": LEFT_BEHIND,
    r"octavia/(member|moved)/\w+/attributes/(address|pool_id)": "the attributes `address` and",
    r"octavia/spare/\w+/attributes/healthmonitor_id": "Leaves `healthmonitor_id` out",
    r"(octavia)/\w+/\w+/\w+/operating_status": "A member's `operating_status`",
    r"addressing/policy/\w+/attributes/rules": CACHED,
    r"addressing/segment/\w+/show/location": "Adds its client's `location`",
    r"routing/forward/create/failed": "Sends the port's id as a number",
    r"routing/address/\w+/\w+/(router_id|port_forwardings)": "Sends the port's id as a number",
    r"routing/(router/\w+/object/routes|\w+/destroy/\w+)": "Leaves the route on the router",
    r"aodh/event/remove/\w+/event_rule/query": LEFT_BEHIND,
    r"aodh/(one|metrics|many)/remove/failed": NULL_SENT,
    r"quotas/network/destroy/object/\w+": "Leaves the limits",
    r"trunks/(trunk/remove/failed|parent/remove/object/trunk_details)": NULL_SENT,
    r"(net|provider_net)/(dns_domain|port_security_enabled)/remove/failed": NULL_SENT,
    r"port/(dns_name|security)/remove/failed": NULL_SENT,
    r"security_group/description/remove/failed": NULL_SENT,
    r"qos_policy/description/remove/failed": NULL_SENT,
    r"volume/volume_type/remove/failed": NULL_SENT,
    r"server_in_place/admin_pass/remove/failed": NULL_SENT,
    r"qos_bandwidth_limit_rule/(moved/remove/failed|policy_b/remove/object/rules)": SECOND_RULE,
    r"security_group_rule/description/update/failed": SECOND_RULE,
    r"security_group_rule/group_a/(update|remove)/object/security_group_rules": SECOND_RULE,
    r"volume_attachment/moved/remove/replaced": "Its physical id is not the volume's",
    r"(router|provider_net)/availability_zone_hints/remove/failed": READ_ONLY,
    r"port/propagate_uplink_status/update/failed": READ_ONLY,
    r"floating_ip/dns/\w+/replaced": "Reports an update and changes nothing",
    r"port/overridden/remove/object/admin_state_up": LEFT_BEHIND,
    r"volume/(name|description)/remove/\w+/(name|(display_)?description)": LEFT_BEHIND,
    r"server_in_place/plain/remove/\w+/name": LEFT_BEHIND,
    r"(volume|backups)/\w+/\w+/attributes/(snapshot_id|source_volid)": 'Gives the text "None"',
    r"key_pair/(private|public_key|type)/(update|remove)/.*": "Deletes the new key pair",
    r"security_group/modeless/\w+/object/security_group_rules/.*": "Drops the group",
    r"server_in_place/rebuilt/update/failed": "Sends the user data as the image",
    r"volume_attachment/(disk|server)_c/remove/object/\w+/0/device": "Detaches the volume",
    r"server_networks/by_subnet/update/failed": "Fails internally on `port_extra_properties`",
    r"server_networks/\w+/\w+/object/(ports/0|port_details)/name": "Names it `SERVER-port-N`",
    r"server_networks/by_subnet/create/attributes/addresses/.*": "Lists floating addresses first",
    r"server_\w+/\w+/\w+/attributes/addresses/.*/version": "gives each `version` as a list",
    r"server_replaced/(admin_user|user_data_format)/\w+/replaced": "nor a new format replaces",
    r"server_\w+/\w+/\w+/attributes/console_urls/.*": "the command that gets a URL",
    r"server_\w+/\w+/\w+/\w+/os_collect_config": "the attribute `os_collect_config`",
    r"(net|provider_net)/\w+/\w+/attributes/segments": "attribute `segments`",
}

# The properties for which one engine makes an update and the other does not.
OTHER_UPDATES = {
    **dict.fromkeys(
        [
            f"OS::Swift::Container.{key}"
            for key in (
                "X-Container-Read",
                "X-Container-Write",
                "X-Container-Meta",
                "X-Account-Meta",
                "PurgeOnDelete",
            )
        ],
        "Replaces the container",
    ),
    **dict.fromkeys(
        [f"OS::Keystone::{kind}.domain" for kind in ("Project", "User", "Group")],
        "Refuses it in the preview",
    ),
    **dict.fromkeys(
        ["OS::Keystone::UserRoleAssignment.user", "OS::Keystone::GroupRoleAssignment.group"],
        "another `user` or `group` replaces it",
    ),
    **dict.fromkeys(
        [
            "OS::Neutron::Port.propagate_uplink_status",
            "OS::Neutron::Router.availability_zone_hints",
            "OS::Neutron::ProviderNet.availability_zone_hints",
        ],
        READ_ONLY,
    ),
    **dict.fromkeys(
        ["OS::Neutron::FloatingIP.dns_name", "OS::Neutron::FloatingIP.dns_domain"],
        "Reports an update and changes nothing",
    ),
    "OS::Cinder::Volume.backup_id": "Restores the backup over the volume",
    "OS::Nova::Server.user_data_format": "nor a new format replaces",
}
