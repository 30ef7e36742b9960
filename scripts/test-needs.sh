# shellcheck shell=bash
# What the .phpt tests need besides PHP and the extension.

# Debian packages, which scripts/test installs when they are missing.
install_test_packages() {
    need_packages procps
}

# Start servers here: in the background with `&`, on loopback, with their files under $SCRATCH, and export their
# addresses for the tests. scripts/test stops its background jobs and removes $SCRATCH when it ends.
start_test_servers() {
    :
}
