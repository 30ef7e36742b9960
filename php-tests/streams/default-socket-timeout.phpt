--TEST--
default_socket_timeout bounds waits, and -1 means none
--FILE--
<?php
use function Async\{await, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

ini_set('default_socket_timeout', -1);
[$a, $b] = tcp_pair();
$reader = spawn(fread(...), $a, 1);
suspend();
delay(5);
show('no deadline', max(array_column($reader->getAwaitingInfo(), 'deadline')));
fwrite($b, 'x');
show('read', await($reader));

ini_set('default_socket_timeout', 1);
[$a, $b] = tcp_pair();
$server = listen();
show('bounded', ...array_map(await(...), [spawn(fread(...), $a, 1), spawn(fn() => @stream_socket_accept($server))]));
?>
--EXPECT--
no deadline: null
read: "x"
bounded: false false
