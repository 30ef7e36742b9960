# shellcheck shell=bash
# What the .phpt tests need besides PHP and the extension.

# scripts/test installs those that are missing. A PHP that is not Debian's is tested with the drivers that it has.
install_test_packages() {
    local packages=(dnsmasq-base iproute2 mariadb-server memcached nginx-light openssl postgresql redis-server slapd)
    if dpkg-query --search "$PHP" &>/dev/null; then
        local version
        version=$("$PHP_CONFIG" --version | cut -d. -f1,2)
        packages+=("php$version-"{curl,fpm,intl,ldap,mbstring,memcached,mysql,pgsql,redis,sqlite3})
        # The tests load these themselves: left enabled, they would change every other test.
        local tool
        for tool in excimer pcov xdebug; do
            [ -f "$("$PHP_CONFIG" --extension-dir)/$tool.so" ] || { need_packages "php-$tool" && as_root phpdismod "$tool"; }
        done
    fi
    packages+=(composer phpunit php-{doctrine-dbal,guzzlehttp-guzzle,monolog,predis,twig})
    packages+=(php-illuminate-{database,view} php-symfony-{http-client,process})
    need_packages "${packages[@]}"
}

# The servers are background jobs, on loopback, with their files under $SCRATCH.
# Call make_scratch first, which also stops them when the script ends.
start_test_servers() {
    # PHP_INI_SCAN_DIR for a PHP without the extension.
    export TEST_STOCK_INI_DIR=$SCRATCH/stock-ini
    cp -r "$PHP_INI_SCAN_DIR" "$TEST_STOCK_INI_DIR"
    rm "$TEST_STOCK_INI_DIR/20-true_async.ini"

    # They take seconds to start, so only tests that load drivers.inc get them.
    # shellcheck disable=SC2154 # scripts/test sets it
    grep -rqF --include='*.phpt' drivers.inc "${paths[@]}" || return 0

    start_servers postgres mariadb redis memcached slapd peers
}

# Exports TEST_<NAME>_PORT for each.
start_servers() {
    local name variable ports servers=("$@")
    local -A jobs
    mapfile -t ports < <(free_ports ${#servers[@]})
    for name in "${!servers[@]}"; do export "TEST_${servers[name]^^}_PORT=${ports[name]}"; done
    chmod go+x "$SCRATCH"
    for name in "${servers[@]}"; do
        variable=TEST_${name^^}_PORT
        mkdir "$SCRATCH/$name"
        (cd "$SCRATCH/$name" && PATH=$PATH:/usr/sbin "run_$name" "${!variable}") &>"$SCRATCH/$name.log" &
        jobs[$name]=$!
    done
    for name in "${servers[@]}"; do wait_for_server "$name" "${jobs[$name]}"; done
}

free_ports() {
    # shellcheck disable=SC2016 # PHP's variables
    "$PHP" -n -r 'while ($argv[1]--) {
        $open[] = $server = stream_socket_server("tcp://127.0.0.1:0");
        echo explode(":", stream_socket_get_name($server, false))[1], "\n";
    }' "$1"
}

wait_for_server() {
    local name=$1 job=$2 deadline=$((SECONDS + 60))
    until is_ready "$name" &>/dev/null; do
        if ! kill -0 "$job" 2>/dev/null || [ "$SECONDS" -ge "$deadline" ]; then
            cat "$SCRATCH/$name.log" >&2
            fail "the test server $name did not start"
        fi
        sleep 0.1
    done
}

is_ready() {
    local variable=TEST_${1^^}_PORT
    case $1 in
        # It accepts connections early, only to refuse them.
        postgres) pg_isready --host 127.0.0.1 --port "${!variable}" --username postgres ;;
        *) (: <"/dev/tcp/127.0.0.1/${!variable}") ;;
    esac
}

# Becomes the command. Root gives it and the current directory to nobody, since most servers refuse to run as root.
exec_unprivileged() {
    [ "$(id -u)" = 0 ] || exec "$@"
    chown -R nobody .
    exec setpriv --reuid nobody --regid nogroup --clear-groups "$@"
}

run_postgres() {
    local programs
    programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
    [ -d data ] ||
        (exec_unprivileged "$programs/initdb" --pgdata data --username postgres --auth trust --no-sync --no-locale)
    exec_unprivileged "$programs/postgres" -D data -h 127.0.0.1 -p "$1" -k '' -F -N 200
}

run_mariadb() {
    # Without grant tables it needs no installation step, and a directory is a database.
    mkdir -p data/test
    exec_unprivileged mariadbd --no-defaults --datadir="$PWD/data" --socket="$PWD/socket" --tmpdir="$PWD" \
        --bind-address=127.0.0.1 --port="$1" --skip-grant-tables --skip-name-resolve --secure-file-priv="$PWD" \
        --innodb-log-file-size=8M --innodb-flush-log-at-trx-commit=0
}

run_redis() { exec_unprivileged redis-server --bind 127.0.0.1 --port "$1" --save ''; }

run_memcached() { exec_unprivileged memcached --listen=127.0.0.1 --port="$1" --udp-port=0; }

run_slapd() {
    cat >slapd.conf <<CONF
include /etc/ldap/schema/core.schema
modulepath /usr/lib/ldap
moduleload back_mdb
database mdb
directory $PWD
dbnosync
suffix o=test
rootdn cn=admin,o=test
rootpw secret
CONF
    printf 'dn: o=test\nobjectClass: organization\no: test\n' | slapadd -f slapd.conf &&
        exec_unprivileged slapd -d 0 -f slapd.conf -h "ldap://127.0.0.1:$1"
}

# HTTP, FTP and echo servers, and proxies that make any server slow or faulty.
run_peers() { PHP_INI_SCAN_DIR=$TEST_STOCK_INI_DIR exec "$PHP" "$ROOT/php-tests/drivers/peers/main.inc"; }
