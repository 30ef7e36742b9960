--TEST--
Many TCP clients and their handlers run side by side
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$server = listen();
$acceptor = spawn(function () use ($server) {
    // Nobody is answered until everybody has connected.
    for ($clients = []; count($clients) < 50;) {
        $clients[] = stream_socket_accept($server, 10, $peer);
    }
    foreach ($clients as $client) {
        spawn(function () use ($client) {
            while (($line = fgets($client)) !== false) {
                fwrite($client, strtoupper($line));
            }
        });
    }
    return $peer;
});
$all = array_map(fn($n) => spawn(function () use ($server, $n) {
    $socket = $n % 2 ? stream_socket_client(address_of($server)) : fsockopen(address_of($server));
    for ($round = $right = 0; $round < 10; $round++) {
        fwrite($socket, "client $n round $round\n");
        $right += fgets($socket) === "CLIENT $n ROUND $round\n";
    }
    return $right;
}), range(1, 50));
show('right replies', array_sum(array_map(await(...), $all)), await($acceptor));
?>
--EXPECTF--
right replies: 500 "127.0.0.1:%d"
