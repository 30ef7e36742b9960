--TEST--
A timeout runs from its creation, bounds a whole loop, and does not keep the script alive
--FILE--
<?php
use Async\OperationCanceledException;
use function Async\{await, delay, spawn, suspend, timeout};

require_once __DIR__ . '/../support/report.inc';

$deadline = timeout(30);
try {
    for ($rounds = 0; $rounds < 1000; $rounds++) {
        await(spawn(delay(...), 5), $deadline);
    }
} catch (OperationCanceledException) {
    show('one token bounds the loop', $rounds <= 6);
}

$unwatched = timeout(1);
delay(5);
show('expires unwatched', $unwatched->isCompleted(), $unwatched->isCancelled());
attempt('awaited itself', fn() => await(timeout(2)));

$shared = timeout(5);
$slow = spawn(delay(...), 60000);
array_map(await(...), array_map(fn($name) => spawn(attempt(...), $name, fn() => await($slow, $shared)), ['a', 'b']));
$slow->cancel();

$unused = timeout(3600000);
await(spawn(suspend(...)), $used = timeout(3600000));
?>
--EXPECT--
one token bounds the loop: true
expires unwatched: true false
awaited itself: Async\TimeoutException(Timeout occurred after 2 milliseconds)
a: Async\OperationCanceledException(Operation has been cancelled)
b: Async\OperationCanceledException(Operation has been cancelled)
