--TEST--
A signal handler may close streams that coroutines and main wait on
--EXTENSIONS--
pcntl
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

pcntl_async_signals(true);
[$a, $b] = socket_pair();
[$c, $d] = tcp_pair();
$server = listen();
fill_send_buffer($a);
pcntl_signal(SIGUSR1, fn() => array_map(fclose(...), [$a, $c, $server]));
$all = [spawn(fn() => @fgets($a)), spawn(fn() => @fwrite($a, 'x')), spawn(fn() => @stream_socket_accept($server))];
suspend();
$sender = proc_open('sleep 0.1; kill -USR1 ' . getmypid(), [], $pipes);
show('main', (bool) @fread($c, 1));
show('coroutines', array_map(fn($coroutine) => (bool) await($coroutine), $all));
?>
--EXPECT--
main: false
coroutines: [false,false,false]
