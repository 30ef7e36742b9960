<?php

// The table of drivers. It also loads in a PHP without the extension.

require_once __DIR__ . '/../support/report.inc';

/** The port of a server's proxy ("redis"), of the server itself ("redis direct"), or of a fault. See peers/. */
function port($name)
{
    static $ports;
    $directory = getenv('TEST_PEERS_PORT') ?: throw new Error('The test servers are not running; use scripts/test');
    $ports ??= json_decode(stream_get_contents(stream_socket_client("tcp://127.0.0.1:$directory")), true);
    return $ports[$name];
}

final class Driver
{
    /**
     * @param $open From a port and a timeout in seconds to a connected handle, or false.
     * @param $echo Makes the server say a text, and returns what it said, or false. The proxy obeys words in the text.
     * @param $misuse Makes a call that fails on a healthy connection.
     * @param $error The handle's last error.
     * @param $sql Runs a statement, and returns the first column of its first row.
     * @param $hasWholeCalls Whether the driver pairs a reply with its request, so that coroutines can share a handle.
     */
    public function __construct(
        public $extension,
        public $server,
        public $open,
        public $echo,
        public $misuse,
        public $error,
        public $close = null,
        public $sql = null,
        public $hasWholeCalls = true,
        public $takesLongTexts = true,
    ) {
    }

    public function connect($peer = null, $timeout = 20)
    {
        return ($this->open)(port($peer ?? $this->server), $timeout);
    }

    public function __call($column, $arguments)
    {
        return ($this->$column)(...$arguments);
    }

    public function with(...$columns)
    {
        return new self(...$columns + get_object_vars($this));
    }
}

/** The rows that this PHP can run. TEST_DRIVER picks one by name. */
function drivers()
{
    $isWanted = fn($driver, $name) => extension_loaded($driver->extension) && in_array(getenv('TEST_DRIVER'), [false, $name]);
    return array_filter(driver_table(), $isWanted, ARRAY_FILTER_USE_BOTH);
}

function driver_table()
{
    $pdoMysql = new Driver(
        'pdo_mysql',
        'mariadb',
        open: function ($port, $timeout) {
            ini_set('mysqlnd.net_read_timeout', $timeout);
            return new PDO("mysql:host=127.0.0.1;port=$port;dbname=test", 'root', '', [PDO::ATTR_TIMEOUT => $timeout]);
        },
        echo: fn($pdo, $text) => $pdo->query("SELECT '$text' AS said")->fetchColumn(),
        misuse: fn($pdo) => $pdo->exec('SELECT missing'),
        error: fn($pdo) => $pdo->errorInfo(),
        sql: fn($pdo, $sql) => $pdo->query($sql)->fetch()[0] ?? false,
    );
    $pdoPrepared = function ($pdo, $text) {
        $pdo->setAttribute(PDO::ATTR_EMULATE_PREPARES, false);
        $statement = $pdo->prepare("SELECT CONCAT(TRIM(?), '') AS said");
        $statement->execute([$text]);
        return $statement->fetchAll(PDO::FETCH_COLUMN)[0];
    };
    $pdoPostgres = $pdoMysql->with(
        extension: 'pdo_pgsql',
        server: 'postgres',
        open: fn($port, $timeout) => new PDO('pgsql:' . postgres_dsn($port), options: [PDO::ATTR_TIMEOUT => $timeout]),
    );
    $ftp = new Driver(
        'ftp',
        'ftp',
        open: function ($port, $timeout) {
            $ftp = ftp_connect('127.0.0.1', $port, $timeout);
            return $ftp && ftp_login($ftp, 'test', '') && ftp_pasv($ftp, true) ? $ftp : false;
        },
        echo: fn($ftp, $text) => ftp_mkdir($ftp, $text),
        misuse: fn($ftp) => ftp_chdir($ftp, 'missing'),
        error: fn() => null,
        close: fn($ftp) => ftp_close($ftp),
        takesLongTexts: false,
    );
    return [
        'curl' => new Driver(
            'curl',
            'http',
            open: function ($port, $timeout) {
                $curl = new_transfer($port, 'hello', $timeout);
                return curl_exec($curl) ? $curl : throw new Exception('curl error ' . curl_errno($curl));
            },
            echo: function ($curl, $text) {
                curl_setopt($curl, CURLOPT_POSTFIELDS, $text);
                return curl_exec($curl);
            },
            misuse: fn($curl) => curl_setopt($curl, -1, 0),
            error: fn($curl) => curl_errno($curl),
            hasWholeCalls: false,
        ),
        'curl multi' => new Driver(
            'curl',
            'http',
            open: function ($port, $timeout) {
                $client = new MultiClient($port, $timeout);
                return $client->get('hello') ? $client : throw new Exception("curl error $client->error");
            },
            echo: fn($client, $text) => $client->get($text),
            misuse: fn($client) => $client->get('bad url'),
            error: fn($client) => $client->error,
            takesLongTexts: false,
        ),
        'PDO MySQL' => $pdoMysql,
        'PDO MySQL prepared' => $pdoMysql->with(echo: $pdoPrepared, sql: null),
        'mysqli' => new Driver(
            'mysqli',
            'mariadb',
            open: function ($port, $timeout) {
                $link = mysqli_init();
                $link->options(MYSQLI_OPT_READ_TIMEOUT, $timeout);
                $link->real_connect('127.0.0.1', 'root', '', 'test', $port);
                return $link;
            },
            echo: fn($link, $text) => $link->query("SELECT '$text' AS said")->fetch_column(),
            misuse: fn($link) => mysqli_query($link, 'SELECT missing'),
            error: fn($link) => [$link->errno, mysqli_error($link)],
            close: fn($link) => $link->close(),
            sql: fn($link, $sql) => is_object($result = $link->query($sql)) ? $result->fetch_column() : $result,
        ),
        'PDO PostgreSQL' => $pdoPostgres,
        'PDO PostgreSQL prepared' => $pdoPostgres->with(echo: $pdoPrepared, sql: null),
        'pgsql' => new Driver(
            'pgsql',
            'postgres',
            open: fn($port, $timeout) => pg_connect(postgres_dsn($port) . " connect_timeout=$timeout", PGSQL_CONNECT_FORCE_NEW),
            echo: fn($link, $text) => ($result = pg_query_params($link, 'SELECT $1::text', [$text])) ? pg_fetch_row($result)[0] : false,
            misuse: fn($link) => pg_query($link, 'SELECT missing'),
            error: fn($link) => pg_last_error($link),
            close: fn($link) => pg_close($link),
            sql: fn($link, $sql) => pg_fetch_row(pg_query($link, $sql))[0] ?? false,
        ),
        'Redis' => new Driver(
            'redis',
            'redis',
            open: function ($port, $timeout) {
                $redis = new Redis();
                return $redis->connect('127.0.0.1', $port, $timeout, null, 0, $timeout) && $redis->ping() ? $redis : false;
            },
            echo: fn($redis, $text) => $redis->echo($text),
            misuse: fn($redis) => $redis->rawCommand('MISSING'),
            error: fn($redis) => $redis->getLastError(),
            close: fn($redis) => $redis->close(),
        ),
        'Memcached' => new Driver(
            'memcached',
            'memcached',
            open: function ($port, $timeout) {
                $cache = new Memcached();
                $cache->setOption(Memcached::OPT_POLL_TIMEOUT, $timeout * 1000);
                $cache->addServer('127.0.0.1', $port);
                return $cache->set('hello', 1) ? $cache : throw new Exception($cache->getResultMessage());
            },
            echo: fn($cache, $text) => $cache->set(md5($text), $text) ? $cache->get(md5($text)) : false,
            misuse: fn($cache) => $cache->replace('missing', 1),
            error: fn($cache) => $cache->getResultCode(),
            close: fn($cache) => $cache->quit(),
        ),
        'LDAP' => new Driver(
            'ldap',
            'slapd',
            open: function ($port, $timeout) {
                $link = ldap_connect("ldap://127.0.0.1:$port");
                ldap_set_option($link, LDAP_OPT_PROTOCOL_VERSION, 3);
                ldap_set_option($link, LDAP_OPT_TIMEOUT, $timeout);
                return ldap_bind($link, 'cn=admin,o=test', 'secret') ? $link : false;
            },
            echo: function ($link, $text) {
                $name = 'ou=' . bin2hex(random_bytes(8)) . ',o=test';
                $result = ldap_add($link, $name, ['objectClass' => 'organizationalUnit', 'description' => $text])
                    ? ldap_read($link, $name, '(objectClass=*)')
                    : false;
                return $result ? ldap_get_entries($link, $result)[0]['description'][0] ?? false : false;
            },
            misuse: fn($link) => ldap_delete($link, 'ou=missing,o=test'),
            error: fn($link) => [ldap_errno($link), ldap_error($link)],
            close: fn($link) => ldap_unbind($link),
        ),
        'ftp' => $ftp,
        'ftp download' => $ftp->with(echo: function ($ftp, $text) {
            $file = fopen('php://memory', 'w+');
            return ftp_fget($ftp, $file, $text) ? stream_get_contents($file, offset: 0) : false;
        }),
        'sockets' => new Driver(
            'sockets',
            'echo',
            open: function ($port, $timeout) {
                $socket = socket_create(AF_INET, SOCK_STREAM, SOL_TCP);
                socket_set_option($socket, SOL_SOCKET, SO_RCVTIMEO, ['sec' => $timeout, 'usec' => 0]);
                return socket_connect($socket, '127.0.0.1', $port) && socket_write($socket, "\n") && socket_read($socket, 1)
                    ? $socket
                    : throw new Exception('socket error ' . socket_last_error($socket));
            },
            echo: fn($socket, $text) => socket_write($socket, "$text\n") ? rtrim(socket_read($socket, 1000)) ?: false : false,
            misuse: fn($socket) => socket_accept($socket),
            error: fn($socket) => socket_last_error($socket),
            close: fn($socket) => socket_close($socket),
            hasWholeCalls: false,
        ),
    ];
}

function postgres_dsn($port)
{
    return "host=127.0.0.1 port=$port user=postgres sslmode=disable gssencmode=disable";
}

function new_transfer($port, $path, $timeout = 20)
{
    $curl = curl_init("http://127.0.0.1:$port/$path");
    curl_setopt_array($curl, [CURLOPT_RETURNTRANSFER => true, CURLOPT_TIMEOUT => $timeout, CURLOPT_PROXY => '']);
    return $curl;
}

/** Drives one multi handle as HTTP clients do: whoever runs collects the results of all. */
final class MultiClient
{
    public $error = 0;
    private $multi;
    private $results;

    public function __construct(private $port, private $timeout)
    {
        $this->multi = curl_multi_init();
        $this->results = new WeakMap();
    }

    public function get($path)
    {
        curl_multi_add_handle($this->multi, $curl = new_transfer($this->port, $path, $this->timeout));
        try {
            while (true) {
                curl_multi_exec($this->multi, $running);
                while ($done = curl_multi_info_read($this->multi)) {
                    $this->results[$done['handle']] = $done['result'];
                }
                if (isset($this->results[$curl])) {
                    return ($this->error = $this->results[$curl]) ? false : curl_multi_getcontent($curl);
                }
                curl_multi_select($this->multi, 10);
            }
        } finally {
            curl_multi_remove_handle($this->multi, $curl);
        }
    }
}

function buffered_query_attribute()
{
    return PHP_VERSION_ID < 80400 ? PDO::MYSQL_ATTR_USE_BUFFERED_QUERY : Pdo\Mysql::ATTR_USE_BUFFERED_QUERY;
}
