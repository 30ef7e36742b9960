# shellcheck shell=bash
# Shared by the scripts: installs what is missing, and finds the PHP to work with.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export PATH="$PATH:$HOME/.cargo/bin"

say() { echo "$*" >&2; }

fail() {
    say "error: $*"
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs the named Debian packages, unless they are there.
need_packages() {
    command -v dpkg-query >/dev/null || return 0
    local package missing=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing with apt-get: ${missing[*]}"
    as_root apt-get update -qq >&2
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Debian 12's default Rust is too old, so it gets the newer one that Debian keeps for its browsers.
need_rust() {
    if ! command -v cargo >/dev/null; then
        need_packages ca-certificates cargo-web rustc-web rustfmt-web rust-web-clippy
    fi
    command -v cargo >/dev/null || fail "cargo is missing; install Rust from https://rustup.rs"
}

# Sets PHP, PHP_CONFIG, EXTENSION and cargo's environment for the PHP that $PHP_CONFIG describes.
select_php() {
    if [ -z "${PHP_CONFIG:-}" ] && ! command -v php-config >/dev/null; then
        need_packages php-cli php-dev
    fi
    PHP_CONFIG=$(command -v "${PHP_CONFIG:-php-config}") || fail "cannot find php-config; set PHP_CONFIG"
    PHP=$("$PHP_CONFIG" --php-binary)
    local version
    version=$("$PHP_CONFIG" --version | cut -d. -f1,2)
    EXTENSION="$ROOT/target/php-$version/true_async.so"
    export PHP PHP_CONFIG EXTENSION CARGO_TARGET_DIR="$ROOT/target/php-$version/cargo"
}
