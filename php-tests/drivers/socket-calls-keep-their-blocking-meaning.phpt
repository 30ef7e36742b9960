--TEST--
Beside other coroutines, ext/sockets sends and receives as much as its blocking calls would
--EXTENSIONS--
sockets
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/../support/report.inc';
require __DIR__ . '/../support/sockets.inc';

socket_create_pair(AF_UNIX, SOCK_STREAM, 0, $pair);
[$near, $far] = $pair;
$inHalves = fn() => spawn(fn() => [socket_write($far, '12345'), delay(10), socket_write($far, '67890')]);

$inHalves();
$message = ['buffer_size' => 10, 'controllen' => 64];
show('recvmsg waits for all', socket_recvmsg($near, $message, MSG_WAITALL), $message['iov']);

$inHalves();
socket_set_option($near, SOL_SOCKET, SO_RCVLOWAT, 10);
show('low-water mark', socket_recv($near, $bytes, 100, 0), $bytes);

$parts = [random_bytes(700_000), '', random_bytes(3), random_bytes(900_000)];
$reader = spawn(fn() => socket_recv($far, $bytes, 1_600_003, MSG_WAITALL) ? $bytes : null);
show('sendmsg sends all', socket_sendmsg($near, ['iov' => $parts]), await($reader) === implode($parts));

$company = spawn(delay(...), 60_000);
show('the error queue never waits', @socket_recv(socket_create(AF_INET, SOCK_DGRAM, 0), $bytes, 9, MSG_ERRQUEUE));
socket_create_pair(AF_UNIX, SOCK_STREAM, 0, $ended);
socket_close($ended[1]);
[$read, $write, $except] = [[$far], null, [$ended[0]]];
spawn(fn() => [delay(10), socket_write($near, 'x')]);
show('a hang-up is not exceptional', socket_select($read, $write, $except, 60), count($read), count($except));
$company->cancel();

[$near, $far] = array_map(socket_import_stream(...), tcp_pair());
spawn(fn() => [socket_write($far, '12345'), delay(10), socket_write($far, '67890')]);
show('a peek on TCP waits for all', socket_recv($near, $bytes, 10, MSG_PEEK | MSG_WAITALL), $bytes);
spawn(socket_shutdown(...), $far, 1);
show('or for the end', socket_recv($near, $bytes, 20, MSG_PEEK | MSG_WAITALL), $bytes);

// Another sender has filled the receiver's queue, so no event comes when it has room.
socket_bind($receiver = socket_create(AF_UNIX, SOCK_DGRAM, 0), $path = sys_get_temp_dir() . '/async' . getmypid());
$send = fn($text, $flags) => @socket_sendto(socket_create(AF_UNIX, SOCK_DGRAM, 0), $text, strlen($text), $flags, $path);
for ($queued = 0; $send('x', MSG_DONTWAIT); $queued++);
$sender = spawn($send, 'last', 0);
for (delay(10); $queued >= 0; $queued--) {
    socket_recv($receiver, $bytes, 9, 0);
}
show('socket_sendto', await($sender), $bytes);
unlink($path);
?>
--EXPECT--
recvmsg waits for all: 10 ["1234567890"]
low-water mark: 10 "1234567890"
sendmsg sends all: 1600003 true
the error queue never waits: false
a hang-up is not exceptional: 1 1 0
a peek on TCP waits for all: 10 "1234567890"
or for the end: 10 "1234567890"
socket_sendto: 4 "last"
