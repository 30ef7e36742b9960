--TEST--
Persistent streams can be opened by several coroutines at once, and again after a close under a reader
--FILE--
<?php
use function Async\{await, await_all_or_fail, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

$server = stream_socket_server('tcp://127.0.0.1:0');
$open = fn() => pfsockopen('tcp://localhost:' . explode(':', stream_socket_get_name($server, false))[1]);
show('at once', await_all_or_fail(array_map(fn() => spawn(fn() => fwrite($open(), 'x')), range(1, 3))));

$stream = $open();
$reader = spawn(fn() => fread($stream, 1));
suspend();
fclose($stream);
await($reader);
unset($stream, $reader);
show('again', fwrite($open(), 'x'));
?>
--EXPECT--
at once: [1,1,1]
again: 1
