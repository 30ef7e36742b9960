--TEST--
A result that reached nobody stays in its TaskSet
--FILE--
<?php
use Async\{OperationCanceledException, TaskSet};
use function Async\{await, await_any_or_fail, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

ini_set('zend.exception_ignore_args', '0');
function set_with($turns)
{
    $set = new TaskSet();
    $set->spawn(after(...), $turns, 'result');
    return $set;
}

$set = set_with(5);
try {
    await($set->joinNext(), later(1, null));
} catch (OperationCanceledException $holdsTheFuture) {
    turns();
}
unset($holdsTheFuture);
show('wait that timed out', array_values($set->joinAll()->await()));

[$winner, $set] = [set_with(0), set_with(0)];
turns();
await_any_or_fail([$winner->joinNext(), $set->joinNext()]);
show('loser of a race', array_values($set->joinAll()->await()));

$set = set_with(3);
$waiter = spawn(fn() => $set->joinNext()->await());
while (!$set->isFinished()) {
    suspend();
}
$waiter->cancel();
turns();
show('waiter cancelled after its wake-up', array_values($set->joinAll()->await()));
?>
--EXPECT--
wait that timed out: ["result"]
loser of a race: ["result"]
waiter cancelled after its wake-up: ["result"]
