# A throw-away OpenStack on loopback; tests/services/openstack/cloud says what is in it. Source it
# after setup.sh, at the top of the source tree.
# shellcheck shell=bash

# Sixteen in a row, below those that the kernel hands out while the services start.
cloud_free_ports() {
  python3 - <<'PY'
import contextlib, random, socket
for base in random.sample(range(20000, 32000), 100):
    with contextlib.suppress(OSError):
        for port in range(base, base + 16):
            socket.create_server(("127.0.0.1", port)).close()
        print(base)
        break
PY
}

# Installs the services, with those that EXTRA names.
need_cloud() {
  local extras
  read -ra extras <<<"${EXTRA-}"
  need mariadb-client-core mariadb-server-core openssl "${extras[@]/#/python3-}" \
    python3-{cinder,glance,heat,keystone,neutron,nova,openstackclient,placement,pymysql}
}

# cloud_start DIR: sets REFERENCE_CLOUD. The cloud is a background job, which SIGTERM ends. DIR's
# path must be short, for the database's socket.
cloud_start() {
  export REFERENCE_CLOUD=$1
  tests/services/openstack/cloud "$REFERENCE_CLOUD" "$(cloud_free_ports)" &
  until [[ -e $REFERENCE_CLOUD/ready ]]; do
    kill -0 $! 2>/dev/null || {
      tail -n 20 "$REFERENCE_CLOUD"/log/*
      return 1
    }
    sleep 0.2
  done
}
