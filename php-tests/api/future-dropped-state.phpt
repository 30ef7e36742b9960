--TEST--
Dropping a pending FutureState fails its waiters, down the whole chain
--FILE--
<?php
use Async\{Future, FutureState};
use function Async\{await, spawn, suspend, timeout};

require_once __DIR__ . '/helpers.inc';

$state = new FutureState();
$future = new Future($state);
$mapped = $future->map(fn() => 'mapped');
$waiter = spawn(fn() => attempt('waiter', fn() => $future->await()));
suspend();
unset($state);
await($waiter);
attempt('derived', fn() => $mapped->await());

$owner = new stdClass();
[$owner->self, $owner->state] = [$owner, new FutureState()];
$future = new Future($owner->state);
unset($owner);
gc_collect_cycles();
attempt('collected', fn() => $future->await(timeout(5000)));
?>
--EXPECTF--
waiter: Async\AsyncException(%sdropped%s)
derived: Async\AsyncException(%sdropped%s)
collected: Async\AsyncException(%sdropped%s)
