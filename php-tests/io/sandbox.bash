# shellcheck shell=bash
# Process 1 of the private namespaces: sets up the peers, runs the arguments, and takes every process with it.
set -eu
PATH=$PATH:/usr/sbin:/sbin
here=$(dirname "$0")
SANDBOX=$(mktemp -d)
export SANDBOX
trap 'rm -rf "$SANDBOX"' EXIT
cd "$SANDBOX"

ip link set lo up
printf 'nameserver 127.0.0.1\nsearch test\noptions timeout:30 attempts:1\n' >resolv.conf
printf 'passwd: files\ngroup: files\nhosts: files dns\nservices: files\nprotocols: files\n' >nsswitch.conf
echo '127.0.0.1 localhost' >hosts
for file in resolv.conf nsswitch.conf hosts; do mount --bind "$file" "/etc/$file"; done

for name in server stranger client; do
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj "/CN=$name.test" \
        -keyout "$name.key" -out "$name.crt" 2>/dev/null
    cat "$name.crt" "$name.key" >"$name.pem"
done

# Settings for a PHP without the extension.
mkdir stock
cat /dev/null "${PHP_INI_SCAN_DIR:-stock}"/*.ini | sed '/^extension.*true_async/d' >stock.ini
mv stock.ini stock/

mkfifo ready
env PHP_INI_SCAN_DIR="$SANDBOX/stock" setsid "$1" "$here/peers.inc" </dev/null >ready 2>peers.log &
read -r _ <ready || { cat peers.log && exit 1; }
timeout --foreground --signal=KILL "$TIME_LIMIT" "$@" || echo "status $?"
