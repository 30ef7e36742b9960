--TEST--
Cancelling a coroutine leaves alone what it spawned and awaits
--FILE--
<?php
use function Async\{await, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

$parent = spawn(function () use (&$child) {
    await($child = spawn(function () {
        delay(10);
        return 'child finished';
    }));
});
suspend();
$parent->cancel();
attempt('parent', fn() => await($parent));
echo await($child), "\n";

$failing = spawn(function () {
    try {
        delay(10000);
    } finally {
        throw new RuntimeException('cleanup failed');
    }
});
suspend();
$failing->cancel();
attempt('an error outranks the cancellation', fn() => await($failing));
show('previous', $failing->getException()->getPrevious());
?>
--EXPECT--
parent: Async\AsyncCancellation(Coroutine cancelled)
child finished
an error outranks the cancellation: RuntimeException(cleanup failed)
previous: Async\AsyncCancellation(Coroutine cancelled)
