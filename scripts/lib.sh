# shellcheck shell=bash
# Shared by the scripts: installs what is missing, and finds the PHP to work with.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# Only when needed: every change of PATH makes cargo generate the PHP bindings again.
command -v cargo >/dev/null || [ ! -x "$HOME/.cargo/bin/cargo" ] || export PATH="$PATH:$HOME/.cargo/bin"

say() { echo "$*" >&2; }

fail() {
    say "error: $*"
    exit 1
}

manifest_value() { sed -n "s/^$1 = \"\(.*\)\"$/\1/p" "$ROOT/Cargo.toml"; }

# Sets SCRATCH to a new directory. When the script ends, its background jobs are stopped and the directory is removed.
make_scratch() {
    SCRATCH=$(mktemp -d)
    trap clean_up EXIT
}

clean_up() {
    jobs -pr | xargs -r kill 2>/dev/null || true
    wait
    rm -rf "$SCRATCH"
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    else
        command -v sudo >/dev/null || fail "sudo is missing; install those packages as root, then try again"
        sudo "$@"
    fi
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

# Debian's Rust is too old, so this installs none.
need_rust() {
    command -v cargo >/dev/null || fail "cargo is missing; install Rust from https://rustup.rs"
    local needed found
    needed=$(manifest_value rust-version)
    found=$(cargo --version | cut -d' ' -f2)
    printf '%s\n' "$needed" "$found" | sort -CV ||
        fail "Rust $found is older than $needed; update it with rustup"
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

# Prints the full path of FILE, the value of an --extension option.
extension_option() {
    [ -f "$1" ] || fail "--extension needs the path of a true_async.so"
    realpath "$1"
}

# Makes every $PHP that starts from here on, child processes too, load the extension FILE, with PHP's usual settings.
# Those are copied to DIRECTORY without the line that loads an installed true_async, which would win over FILE.
enable_extension() {
    local file=$1 directory=$2 main scanned
    mapfile -t main < <("$PHP" -d display_errors=stderr -r 'echo php_ini_loaded_file();' 2>/dev/null)
    mapfile -t scanned < <("$PHP" -d display_errors=stderr -r 'echo php_ini_scanned_files();' 2>/dev/null)
    mkdir -p "$directory/conf.d"
    without_extension "${main[@]}" | replace_file "$directory/php.ini"
    without_extension "${scanned[@]%,}" | replace_file "$directory/conf.d/10-system.ini"
    echo "extension=\"$file\"" | replace_file "$directory/conf.d/20-true_async.ini"
    export PHPRC="$directory/php.ini" PHP_INI_SCAN_DIR="$directory/conf.d"
    "$PHP" --ri true_async >/dev/null || fail "$PHP cannot load $file"
}

without_extension() { sed -E '/^\s*extension\s*=[^;]*true_async(\.so)?\W*(;|$)/d' /dev/null "$@"; }

# In one step, because another PHP may be starting.
replace_file() { cat >"$1.$$" && mv "$1.$$" "$1"; }

# The usual soft limit of 1,024 descriptors is too few for a thousand connections.
raise_descriptor_limit() {
    local wanted=65536 hard
    hard=$(ulimit -Hn)
    [ "$(ulimit -Sn)" -ge "$wanted" ] || ulimit -Sn $((hard < wanted ? hard : wanted))
}
