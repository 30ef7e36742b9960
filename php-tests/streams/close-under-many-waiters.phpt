--TEST--
Closing wakes a reader and queued writers and acceptors alike, and the peer sees the end
--FILE--
<?php
use function Async\{await, spawn, suspend, timeout};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

[$a, $b] = socket_pair();
$pending = fill_send_buffer($a);
$server = listen();
$all = [
    spawn(fn() => @fread($a, 1)),
    spawn(fn() => @fwrite($a, 'x')),
    spawn(fn() => @fwrite($a, 'y')),
    spawn(fn() => @stream_socket_accept($server)),
    spawn(fn() => @stream_socket_accept($server)),
];
suspend();
show('closed', fclose($a), fclose($server));
attempt('closed twice', fn() => fclose($a));
show('woken', array_map(fn($coroutine) => (bool) await($coroutine, timeout(5000)), $all));
show('peer', strlen(stream_get_contents($b)) === $pending, feof($b));
?>
--EXPECTF--
closed: true true
closed twice: TypeError(fclose(): %s)
woken: [false,false,false,false,false]
peer: true true
