--TEST--
A signal cuts the main script's wait short, also when it comes while another coroutine is running
--EXTENSIONS--
pcntl
posix
sockets
--FILE--
<?php
use function Async\{spawn, suspend};

require __DIR__ . '/../support/report.inc';
require __DIR__ . '/../support/sockets.inc';

[$near, $far] = socket_pair();
$waits = [
    'sleep' => fn() => sleep(30) > 0,
    'select' => function () use ($near) {
        [$read, $none] = [[$near], null];
        return @stream_select($read, $none, $none, 30) === false;
    },
    'socket_select' => function () use ($near) {
        [$read, $none] = [[socket_import_stream($near)], null];
        return @socket_select($read, $none, $none, 30) === false;
    },
    'socket_read' => fn() => @socket_read(socket_import_stream($near), 1) === false && socket_last_error() === SOCKET_EINTR,
    'flock' => fn() => flock($held = fopen(__FILE__, 'r'), LOCK_EX) && !flock(fopen(__FILE__, 'r'), LOCK_EX),
];
pcntl_signal(SIGUSR1, function () use (&$handled) { $handled++; }, restart_syscalls: false);
foreach ([false, true] as $isAsync) {
    pcntl_async_signals($isAsync);
    foreach ($waits as $name => $wait) {
        $handled = 0;
        $busy = spawn(function () {
            for (posix_kill(getmypid(), SIGUSR1); true; suspend());
        });
        $isCutShort = $wait();
        pcntl_signal_dispatch();
        $count = $handled;

        // An earlier signal does not count.
        posix_kill(getmypid(), SIGUSR1);
        show($name, $isCutShort, $count, time_nanosleep(0, 20_000_000));
        pcntl_signal_dispatch();
        $busy->cancel();
    }
}
?>
--EXPECT--
sleep: true 1 true
select: true 1 true
socket_select: true 1 true
socket_read: true 1 true
flock: true 1 true
sleep: true 1 true
select: true 1 true
socket_select: true 1 true
socket_read: true 1 true
flock: true 1 true
