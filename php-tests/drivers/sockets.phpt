--TEST--
ext/sockets keeps its flags and timeouts, and its accepts, reads and writes wait side by side
--EXTENSIONS--
sockets
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';
require __DIR__ . '/compare.inc';

start_comparison('sockets', __DIR__ . '/sockets-transcript.inc')();

function bound($type)
{
    socket_bind($socket = socket_create(AF_INET, $type, 0), '127.0.0.1');
    socket_getsockname($socket, $host, $port);
    return [$socket, $port];
}

[$listener, $port] = bound(SOCK_STREAM);
socket_listen($listener, 8);
cancel_while_waiting(fn() => socket_accept($listener), 5);
$acceptors = array_map(fn() => spawn(fn() => socket_read(socket_accept($listener), 10)), [1, 2]);
foreach (['first', 'second'] as $text) {
    delay(5);
    socket_connect($client = socket_create(AF_INET, SOCK_STREAM, 0), '127.0.0.1', $port);
    socket_write($client, $text);
}
show('acceptors queue', await_each($acceptors));

[$receiver, $port] = bound(SOCK_DGRAM);
cancel_while_waiting(fn() => socket_recvfrom($receiver, $bytes, 100, 0, $host, $port), 5);
$received = spawn(fn() => [socket_recvfrom($receiver, $bytes, 100, 0, $host, $port), $bytes]);
delay(5);
socket_sendto(bound(SOCK_DGRAM)[0], 'datagram', 8, 0, '127.0.0.1', $port);
show('recvfrom', await($received));

socket_create_pair(AF_UNIX, SOCK_STREAM, 0, $pair);
[$a, $b] = $pair;
$size = 1 << 20;
$reader = spawn(socket_read(...), $a, 10);
$writers = array_map(fn($letter) => spawn(socket_write(...), $a, str_repeat($letter, $size)), ['x', 'y']);
socket_recv($b, $bytes, 2 * $size, MSG_WAITALL);
socket_write($b, 'thanks');
show('writers queue beside a reader', $bytes === str_repeat('x', $size) . str_repeat('y', $size), await_each($writers), await($reader));

$select = function () use ($a) {
    [$read, $none] = [[$a], null];
    return socket_select($read, $none, $none, null);
};
cancel_while_waiting($select, 5);
$selector = spawn($select);
delay(5);
socket_write($b, 'abc');
show('select', await($selector));

// As after a signal, it returns what it has gathered. The cancellation comes at the next wait.
cancel_while_waiting(function () use ($a, &$gathered) {
    socket_recv($a, $gathered, 6, MSG_WAITALL);
    delay(10_000);
}, 5);
socket_write($b, 'def');
show('a cancelled MSG_WAITALL loses no bytes', $gathered . socket_read($a, 10));
?>
--EXPECT--
acceptors queue: ["first","second"]
recvfrom: [8,"datagram"]
writers queue beside a reader: true [1048576,1048576] "thanks"
select: 1
a cancelled MSG_WAITALL loses no bytes: "abcdef"
