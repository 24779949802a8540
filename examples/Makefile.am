# The tests load these.
check_DATA += %D%/plugin/acme.so %D%/policy/hygiene.so

EXTRA_DIST += %D%
