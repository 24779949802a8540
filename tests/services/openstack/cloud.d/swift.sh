# Swift (+10; its account, container and object servers take +13 to +15): one copy of each object, with
# temporary URLs and versions. DIR's file system must have extended attributes. No background daemon runs, so an
# account's totals lag and nothing expires.
# shellcheck shell=bash disable=SC2154
listens+=(10 13 14 15)

mkdir -p state/swift/disk
printf '[swift-hash]\nswift_hash_path_suffix = reference\n' >state/swift/swift.conf
{
  printf '[DEFAULT]\nswift_dir = %s\ndevices = %s\nmount_check = false\nallow_versions = true\n' "$dir/state/swift"{,}
  printf '[app:%s]\nuse = egg:swift#%s\n' account{,} container{,} object{,} proxy{,}
  echo 'account_autocreate = true'
  pipeline main 'catch_errors gatekeeper proxy_logging listing_formats bulk tempurl token keystoneauth copy slo dlo proxy'
  printf '[filter:%s]\nuse = egg:swift#%s\n' {catch_errors,gatekeeper,proxy_logging,listing_formats,bulk,tempurl,copy,slo,dlo,keystoneauth}{,}
  echo 'operator_roles = admin, member'
  filter token keystonemiddleware.auth_token:filter_factory
  printf '%s\nwww_authenticate_uri = %s\ndelay_auth_decision = true\n' "$login" "$auth_url"
} >etc/swift.conf

swift_setup() {
  run swift "${python[@]}" swift:rings
  run setup "${python[@]}" endpoint swift object-store 10 '/v1/AUTH_%(project_id)s'
}
swift_start() { start swift "${python[@]}" swift:green; }
