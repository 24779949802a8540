"""Where hearth differs from Heat on purpose.

Each pattern is of CASE/RESOURCE/STAGE/FACT. Its words are those of the row in docs/compatibility.md
that gives the reason. A pattern that starts with a case's name must match something in that case.
"""

NULL_SENT = "Sends null, which the service refuses"
READ_ONLY = "Sends an update, which Neutron refuses"
SECOND_RULE = "Makes a second rule first"
LEFT_BEHIND = "Leaves the old value in the cloud"

DIFFERENCES = {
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
    r"volume/\w+/\w+/attributes/(snapshot_id|source_volid)": 'Gives the text "None"',
    r"key_pair/(private|public_key|type)/(update|remove)/.*": "Deletes the new key pair",
    r"security_group/modeless/\w+/object/security_group_rules/.*": "Drops the group",
    r"server_in_place/rebuilt/update/failed": "Sends the user data as the image",
    r"volume_attachment/(disk|server)_c/remove/object/\w+/0/device": "Detaches the volume",
    r"server_networks/by_subnet/update/failed": "Fails internally on `port_extra_properties`",
    r"server_networks/\w+/\w+/object/(ports/0|port_details)/name": "Names it `SERVER-port-N`",
    r"server_networks/by_subnet/create/attributes/addresses/.*": "Lists floating addresses first",
    r"server_\w+/\w+/\w+/attributes/addresses/.*/version": "gives each `version` as a list",
    r"server_replaced/(admin_user|user_data_format)/\w+/replaced": "neither replaces the server",
    r"server_\w+/\w+/\w+/attributes/console_urls/.*": "the command that gets a URL",
    r"server_\w+/\w+/\w+/\w+/os_collect_config": "the attribute `os_collect_config`",
    r"(net|provider_net)/\w+/\w+/attributes/segments": "attribute `segments`",
}
