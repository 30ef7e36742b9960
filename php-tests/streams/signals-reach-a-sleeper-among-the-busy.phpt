--TEST--
A signal cuts the main script's wait short, also when it comes while another coroutine is running
--EXTENSIONS--
pcntl
posix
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
];
pcntl_signal(SIGUSR1, function () use (&$handled) { $handled++; });
foreach ([false, true] as $isAsync) {
    pcntl_async_signals($isAsync);
    foreach ($waits as $name => $wait) {
        $handled = 0;
        $busy = spawn(function () {
            for (posix_kill(getmypid(), SIGUSR1); true; suspend());
        });
        $isCutShort = $wait();
        pcntl_signal_dispatch();
        show($name, $isCutShort, $handled);

        posix_kill(getmypid(), SIGUSR1);
        show('an earlier signal does not', time_nanosleep(0, 20_000_000));
        pcntl_signal_dispatch();
        $busy->cancel();
    }
}
?>
--EXPECT--
sleep: true 1
an earlier signal does not: true
select: true 1
an earlier signal does not: true
sleep: true 1
an earlier signal does not: true
select: true 1
an earlier signal does not: true
