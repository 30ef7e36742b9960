--TEST--
A connect to a full backlog lets others run, times out, and can be cancelled
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$server = listen(backlog: 0);
$address = address_of($server);
$filler = stream_socket_client($address);

$timed = spawn(fn() => [@stream_socket_client($address, $code, $text, 0.05), $text]);
$cancelled = spawn(fn() => stream_socket_client($address, timeout: 60));
suspend();
show('waits to', array_column($cancelled->getAwaitingInfo(), 'kind')[0]);
show('timeout', await($timed));
$cancelled->cancel();
attempt('cancel', fn() => await($cancelled));
show('previous', $cancelled->getException()->getPrevious());
?>
--EXPECT--
waits to: "write"
timeout: [false,"Connection timed out"]
cancel: Async\AsyncCancellation(Coroutine cancelled)
previous: null
