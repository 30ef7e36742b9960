--TEST--
Transfers larger than the socket buffers arrive whole, in both directions at once
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$data = random_bytes(6 << 20);
foreach (['tcp' => tcp_pair(), 'pair' => socket_pair()] as $kind => $ends) {
    $all = [];
    foreach ($ends as $end) {
        $all[] = spawn(fn() => fwrite($end, $data) === strlen($data) && stream_socket_shutdown($end, STREAM_SHUT_WR));
        $all[] = spawn(fn() => stream_get_contents($end) === $data && feof($end));
    }
    show($kind, array_map(await(...), $all));
}
?>
--EXPECT--
tcp: [true,true,true,true]
pair: [true,true,true,true]
