--TEST--
socket_accept() blocks in each process that shares a listener, whether or not that has coroutines
--EXTENSIONS--
sockets
pcntl
--FILE--
<?php
require __DIR__ . '/../support/report.inc';

socket_bind($listener = socket_create(AF_INET, SOCK_STREAM, 0), '127.0.0.1');
socket_listen($listener, 64);
socket_getsockname($listener, $host, $port);
foreach ([true, true, false] as $hasCoroutines) {
    if (pcntl_fork() === 0) {
        $hasCoroutines && Async\spawn(Async\delay(...), 60_000);
        for ($failures = 0; ($client = socket_accept($listener)) ? socket_read($client, 1) !== 'q' : ++$failures;) {
            $client && socket_close($client);
        }
        socket_write($client, "$failures");
        exit;
    }
}
$ask = fn($text) => [fwrite($server = fsockopen($host, $port), $text), fread($server, 9)][1];
array_map($ask, array_fill(0, 1000, 'a'));
show('failures', ...array_map($ask, ['q', 'q', 'q']));
while (pcntl_wait($status) > 0);

Async\spawn(fn() => 1);
socket_set_option($listener, SOL_SOCKET, SO_RCVTIMEO, ['sec' => 0, 'usec' => 20_000]);
show('timeout', @socket_accept($listener), socket_last_error() === SOCKET_EAGAIN);
socket_set_option($listener, SOL_SOCKET, SO_RCVTIMEO, ['sec' => 0, 'usec' => 0]);
socket_set_nonblock($listener);
show('non-blocking', @socket_accept($listener));
$imported = socket_import_stream($stream = stream_socket_server('tcp://127.0.0.1:0'));
stream_set_blocking($stream, false);
show('non-blocking through its stream', @socket_accept($imported));
?>
--EXPECT--
failures: "0" "0" "0"
timeout: false true
non-blocking: false
non-blocking through its stream: false
