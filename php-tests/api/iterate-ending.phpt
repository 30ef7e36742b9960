--TEST--
However iterate() ends, it waits for the cleanup of its workers
--FILE--
<?php
use function Async\{await, get_coroutines, iterate, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

attempt('error', fn() => iterate([1, 2], fn($n) => $n === 1 ? until_cancelled('worker') : throw new Exception('callback')));
attempt('source', fn() => iterate((function () {
    yield 1;
    throw new Exception('generator');
})(), fn() => until_cancelled('worker')));

$caller = spawn(fn() => attempt('cancelled', fn() => iterate([1, 2], fn($n) => until_cancelled("worker $n"))));
turns();
$caller->cancel();
await($caller);

attempt('pending cancelled', fn() => iterate([1], fn() => [spawn(until_cancelled(...), 'spawned'), suspend()]));
attempt('pending awaited', fn() => iterate([1], fn() => spawn(fn() => print(after(5, "spawned ended\n"))), cancelPending: false));
attempt('pending fails', fn() => iterate([1], fn() => spawn(after(...), 5, new Exception('spawned')), cancelPending: false));
show('left', count(get_coroutines()));
?>
--EXPECT--
worker cleaned up
error: Exception(callback)
worker cleaned up
source: Exception(generator)
worker 1 cleaned up
worker 2 cleaned up
cancelled: Async\AsyncCancellation(Coroutine cancelled)
spawned cleaned up
pending cancelled: null
spawned ended
pending awaited: null
pending fails: Exception(spawned)
left: 1
