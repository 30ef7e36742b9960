--TEST--
stream_select() takes a stream in every set, and sleeps through what its except set ignores
--EXTENSIONS--
posix
--FILE--
<?php
require __DIR__ . '/../support/report.inc';
require __DIR__ . '/../support/sockets.inc';
require_once __DIR__ . '/../support/time.inc';

function sleeps($name, $read, $write, $except)
{
    [$start, $cpu] = [hrtime(true), processor_ms()];
    show($name, stream_select($read, $write, $except, 0, 400_000), hrtime(true) - $start > 390e6, processor_ms() - $cpu < 100);
}

[$full, $peer] = socket_pair();
fwrite($peer, 'unread');
fill_send_buffer($full);
[$hungUp] = socket_pair();

$company = Async\spawn(Async\delay(...), 60_000);
Async\suspend();
sleeps('unread input', null, [$full], [$full]);
sleeps('a file', null, null, [fopen(__FILE__, 'r')]);
sleeps('a peer that has left', null, null, [$hungUp]);
$company->cancel();
Async\suspend();
sleeps('the same, alone', null, null, [$hungUp]);

$read = $write = $except = array_merge(...array_map(fn() => socket_pair(), range(1, 50)));
posix_setrlimit(POSIX_RLIMIT_NOFILE, 200, (int) posix_getrlimit()['hard openfiles']);
fwrite($write[0], 'x');
show('more entries than descriptors', stream_select($read, $write, $except, 1), array_keys($read), count($write), $except);
?>
--EXPECT--
unread input: 0 true true
a file: 0 true true
a peer that has left: 0 true true
the same, alone: 0 true true
more entries than descriptors: 101 [1] 100 []
