--TEST--
Where PHP cannot switch, sleeps and I/O block, and a wait on a coroutine throws and says why
--EXTENSIONS--
pcntl
posix
--FILE--
<?php
use Async\AsyncException;
use function Async\{await, delay, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';
require_once __DIR__ . '/../support/stand_ins.inc';

function probe()
{
    global $report;
    $other = spawn(fn() => 1);
    [$a, $b] = socket_pair();
    stream_set_timeout($a, 0, 1000);
    usleep(1000);
    delay(1);
    $read = fread($a, 1);
    try {
        await($other);
    } catch (AsyncException $error) {
        $report = [$read, $other->isStarted(), $error];
    }
}

spl_autoload_register(fn() => probe());
pcntl_signal(SIGUSR1, fn() => probe());
$places = [
    'autoloader' => fn() => class_exists('Missing'),
    'output handler' => fn() => ob_start(fn() => probe() ?? '') && ob_end_flush(),
    'collector' => function () {
        $cycle = new OnDestruct(probe(...));
        $cycle->link = $cycle;
        unset($cycle);
        gc_collect_cycles();
    },
    'signal' => fn() => posix_kill(getmypid(), SIGUSR1) && pcntl_signal_dispatch(),
    'compiler' => function () {
        set_error_handler(fn() => probe());
        eval('function deprecated($optional = 1, $required) {}');
    },
];
foreach ($places as $name => $place) {
    $report = ['switched'];
    await(spawn($place));
    show($name, ...$report);
}
?>
--EXPECTF--
autoloader: false false Async\AsyncException(%sautoloading%s)
output handler: false false Async\AsyncException(%soutput handler%s)
collector: false false Async\AsyncException(%scollect%s)
signal: false false Async\AsyncException(%ssignal handler%s)
compiler: false false Async\AsyncException(%scompiling%s)
