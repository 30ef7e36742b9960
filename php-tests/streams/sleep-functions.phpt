--TEST--
PHP's sleep functions let others run, never return early, and can be cancelled
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/report.inc';

$sleeps = [
    'sleep' => fn($seconds) => sleep((int) ceil($seconds)),
    'usleep' => fn($seconds) => usleep((int) ($seconds * 1e6)),
    'time_nanosleep' => fn($seconds) => time_nanosleep((int) $seconds, (int) (fmod($seconds, 1) * 1e9)),
    'time_sleep_until' => fn($seconds) => time_sleep_until(microtime(true) + $seconds),
];
foreach ($sleeps as $name => $sleep) {
    $long = spawn($sleep, 600);
    $start = microtime(true);
    show($name, $sleep(0.0505), microtime(true) - $start >= 0.0505, $long->isStarted());
    $long->cancel();
    attempt('cancelled', fn() => await($long));
}
?>
--EXPECT--
sleep: 0 true true
cancelled: Async\AsyncCancellation(Coroutine cancelled)
usleep: null true true
cancelled: Async\AsyncCancellation(Coroutine cancelled)
time_nanosleep: true true true
cancelled: Async\AsyncCancellation(Coroutine cancelled)
time_sleep_until: true true true
cancelled: Async\AsyncCancellation(Coroutine cancelled)
