--TEST--
Acceptors are served in arrival order, and one may time out or be cancelled in the queue
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$server = listen();
$accept = fn($seconds) => spawn(fn() => ($client = @stream_socket_accept($server, $seconds)) ? fread($client, 1) : false);
[$cancelled, $first, $impatient, $second, $third] = array_map($accept, [10, 10, 0.01, 10, 10]);
show('timed out', await($impatient));
$cancelled->cancel();
foreach (['1', '2', '3'] as $byte) {
    fwrite($clients[] = stream_socket_client(address_of($server)), $byte);
}
show('served', await($first), await($second), await($third));
?>
--EXPECT--
timed out: false
served: "1" "2" "3"
