# shellcheck shell=bash
# What the .phpt tests need besides PHP and the extension.

# List Debian packages here. scripts/test installs those that are missing.
install_test_packages() {
    local packages=()
    need_packages "${packages[@]}"
}

# Start servers here: in the background with `&`, on loopback, with their files under $SCRATCH, and export their
# addresses for the tests. scripts/test stops its background jobs and removes $SCRATCH when it ends.
start_test_servers() {
    :
}
