--TEST--
A second reader gets an error that names both places, and the first is undisturbed
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

[$a, $b] = socket_pair();
$first = spawn(fn() => fgets($a));
suspend();
attempt('fread', fn() => fread($a, 1));
attempt('recvfrom', fn() => stream_socket_recvfrom($a, 1));
fwrite($b, "for the first\n");
attempt('with data waiting', fn() => fgets($a));
show('first', await($first));

fwrite($b, 'half ');
$first = spawn(fn() => stream_get_line($a, 100, "\n"));
suspend();
attempt('with data in the buffer', fn() => fread($a, 2));
fwrite($b, "a line\n");
show('first', await($first));
?>
--EXPECTF--
fread: Async\InputOutputException(%ssecond-reader.php:10%ssecond-reader.php:8)
recvfrom: Async\InputOutputException(%ssecond-reader.php:11%ssecond-reader.php:8)
with data waiting: Async\InputOutputException(%s)
first: "for the first\n"
with data in the buffer: Async\InputOutputException(%s)
first: "half a line"
