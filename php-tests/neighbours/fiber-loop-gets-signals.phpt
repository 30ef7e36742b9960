--TEST--
A signal wakes an event loop that waits in a Fiber, as Revolt needs
--EXTENSIONS--
pcntl
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/../support/report.inc';
require __DIR__ . '/../support/sockets.inc';

/** Such a loop dispatches signals itself, after each wait. */
function is_woken($wait)
{
    pcntl_signal(SIGUSR1, function () use (&$isHandled) {
        $isHandled = true;
    });
    $sender = proc_open(['sh', '-c', 'sleep 0.1; kill -USR1 ' . getmypid()], [], $pipes);
    $start = hrtime(true);
    (new Fiber($wait))->start();
    pcntl_signal_dispatch();
    return $isHandled && hrtime(true) - $start < 1.5e9;
}

$company = spawn(delay(...), 60_000);
$waits = [
    'usleep' => fn() => usleep(2_000_000),
    'stream_select' => function () {
        [$read, $none] = [socket_pair(), null];
        @stream_select($read, $none, $none, 2);
    },
];
foreach ($waits as $name => $wait) {
    show("$name in main", is_woken($wait));
    show("$name in a coroutine", await(spawn('is_woken', $wait)));
}
$company->cancel();

?>
--EXPECT--
usleep in main: true
usleep in a coroutine: true
stream_select in main: true
stream_select in a coroutine: true
