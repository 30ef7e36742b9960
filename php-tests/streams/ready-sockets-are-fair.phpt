--TEST--
An always-ready socket yields to a due timer, but not otherwise and never when non-blocking
--FILE--
<?php
use function Async\{delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

[$a, $b] = socket_pair();
$roundTrip = fn() => fwrite($a, 'x') && fread($b, 1);
function spin($step, $until, $seconds)
{
    for ($end = microtime(true) + $seconds; !$until->isCompleted() && microtime(true) < $end;) {
        $step();
    }
    return $until->isCompleted();
}

show('yields with nothing due', spin($roundTrip, spawn(fn() => 1), 0.02));

$timer = spawn(delay(...), 2);
suspend();
show('yields to a timer', spin($roundTrip, $timer, 3));

[$c, $d] = socket_pair();
$reader = spawn(fread(...), $c, 1);
suspend();
fwrite($d, 'x');
show('yields to a socket', spin($roundTrip, $reader, 3));

$timer = spawn(delay(...), 2);
suspend();
show('select yields to a timer', spin(function () use ($a) {
    [$write, $none] = [[$a], null];
    stream_select($none, $write, $none, 5);
}, $timer, 3));

stream_set_blocking($a, false);
stream_set_blocking($b, false);
$timer = spawn(delay(...), 2);
suspend();
show('yields when non-blocking', spin($roundTrip, $timer, 0.02));
?>
--EXPECT--
yields with nothing due: false
yields to a timer: true
yields to a socket: true
select yields to a timer: true
yields when non-blocking: false
