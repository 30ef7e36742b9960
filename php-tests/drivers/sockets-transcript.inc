<?php

// Prints what ext/sockets does where the kernel's own waiting has rules. With the extension, a coroutine is alive.

require __DIR__ . '/drivers.inc';

$other = extension_loaded('true_async') ? Async\spawn(Async\delay(...), 60_000) : null;

function pair($type = SOCK_STREAM)
{
    socket_create_pair(AF_UNIX, $type, 0, $pair);
    foreach ([SO_RCVTIMEO, SO_SNDTIMEO] as $option) {
        socket_set_option($pair[0], SOL_SOCKET, $option, ['sec' => 0, 'usec' => 20_000]);
    }
    return $pair;
}

[$a, $b] = pair();
show('timeout', socket_read($a, 10), socket_last_error($a));
socket_write($b, 'abc');
show('peek', socket_recv($a, $bytes, 10, MSG_PEEK), $bytes);
show('peek at all, until the timeout', socket_recv($a, $bytes, 10, MSG_PEEK | MSG_WAITALL), $bytes);
show('all, until the timeout', socket_recv($a, $bytes, 10, MSG_WAITALL), $bytes);
show('without waiting', socket_recv($a, $bytes, 10, MSG_DONTWAIT), socket_last_error($a));
socket_write($b, "one\ntwo");
show('a line', socket_read($a, 100, PHP_NORMAL_READ), socket_read($a, 100));
show('a write that times out halfway', socket_write($a, str_repeat('.', 4 << 20)) < 4 << 20, socket_write($a, '.'));
[$read, $write, $none] = [[$a, $b], [$a, $b], null];
show('select', socket_select($read, $write, $none, 1), array_keys($read), array_keys($write));
$read = [$a];
show('select times out', socket_select($read, $none, $none, 0, 10_000), $read);
socket_set_nonblock($a);
show('non-blocking', socket_read($a, 10), socket_last_error($a));
socket_close($b);
show('the peer has gone', socket_read($a, 10), socket_read($a, 10), socket_write($a, '.'));

[$a, $b] = pair(SOCK_DGRAM);
array_map(fn($text) => socket_write($b, $text), ['first', '', 'third']);
show('datagrams', socket_recv($a, $bytes, 100, MSG_WAITALL), $bytes, socket_read($a, 9), socket_read($a, 2), socket_read($a, 9));

$socket = driver_table()['sockets']->connect();
socket_write($socket, "wait30ms\n");
socket_write($socket, "second\n");
show('all', socket_recv($socket, $bytes, 16, MSG_WAITALL), $bytes);
show('connected already', socket_connect($socket, '127.0.0.1', port('echo')));

socket_bind($listener = socket_create(AF_INET, SOCK_STREAM, SOL_TCP), '127.0.0.1');
socket_listen($listener);
socket_set_option($listener, SOL_SOCKET, SO_RCVTIMEO, ['sec' => 0, 'usec' => 20_000]);
show('accept times out', socket_accept($listener), socket_last_error());
socket_getsockname($listener, $host, $port);
socket_connect($client = socket_create(AF_INET, SOCK_STREAM, SOL_TCP), $host, $port);
foreach ([$client, socket_accept($listener), $listener] as $socket) {
    show('still blocking', stream_get_meta_data(socket_export_stream($socket))['blocked']);
}

$other?->cancel();
echo "end\n";
