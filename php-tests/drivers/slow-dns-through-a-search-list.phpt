--TEST--
A short name resolves through the search list and a slow server beside a ticker, and a look-up can be cancelled
--EXTENSIONS--
pcntl
--FILE--
<?php
use function Async\{delay, spawn};

require __DIR__ . '/../io/sandbox.inc';
require __DIR__ . '/suite.inc';

$lookUps = [
    'gethostbyname' => gethostbyname(...),
    'gethostbynamel' => fn($name) => gethostbynamel($name)[0],
    'stream' => fn($name) => strtok(stream_socket_get_name(stream_socket_client("tcp://$name:" . PLAIN_PORT), true), ':'),
];
if (extension_loaded('sockets')) {
    $lookUps['socket_connect'] = function ($name) {
        socket_connect($socket = socket_create(AF_INET, SOCK_STREAM, SOL_TCP), $name, PLAIN_PORT);
        return socket_getpeername($socket, $address) ? $address : false;
    };
}
if (extension_loaded('curl')) {
    $lookUps['curl'] = function ($name) {
        $curl = curl_init("http://$name:" . PLAIN_PORT);
        curl_setopt_array($curl, [CURLOPT_CONNECT_ONLY => true, CURLOPT_PROXY => '']);
        return curl_exec($curl) ? curl_getinfo($curl, CURLINFO_PRIMARY_IP) : curl_error($curl);
    };
}
// These only have to reach their look-up.
$drivers = array_filter([
    'pgsql' => fn($name) => pg_connect("host=$name port=" . CLOSED_PORT),
    'pdo_pgsql' => fn($name) => new PDO("pgsql:host=$name port=" . CLOSED_PORT),
    'pdo_mysql' => fn($name) => new PDO("mysql:host=$name;port=" . CLOSED_PORT),
    'mysqli' => fn($name) => new mysqli($name, port: CLOSED_PORT),
    'redis' => fn($name) => (new Redis())->connect($name, CLOSED_PORT),
    'memcached' => fn($name) => [($cache = new Memcached())->addServer($name, CLOSED_PORT), $cache->get('key')],
    'ftp' => fn($name) => ftp_connect($name, CLOSED_PORT),
], extension_loaded(...), ARRAY_FILTER_USE_KEY);

$ticks = 0;
$ticker = spawn(function () use (&$ticks) {
    for (; ; $ticks++) {
        delay(SLOW / 15);
    }
});
$short = fn($ms) => strtok(slow_name($ms), '.');
foreach ($lookUps as $name => $lookUp) {
    $before = $ticks;
    $address = $lookUp($short(SLOW));
    if ($address !== slow_address(SLOW) || $ticks - $before < 4) {
        show("$name gave, after so many ticks", $address, $ticks - $before);
    }
}
echo "resolved\n";

foreach ($lookUps + $drivers as $name => $lookUp) {
    if ($failure = outcome(fn() => cancel_while_waiting(fn() => $lookUp($short(STALLED)), 20))) {
        show($name, $failure);
    }
}
show('cancelled, and the next look-up works', gethostbyname($short(0)) === slow_address(0));
$ticker->cancel();
?>
--EXPECT--
resolved
cancelled, and the next look-up works: true
