--TEST--
A FutureState settles once, wakes every awaiter, and remembers where
--FILE--
<?php
use Async\{Future, FutureState};
use function Async\{await, await_all_or_fail, spawn, suspend, timeout};

require_once __DIR__ . '/helpers.inc';

$state = new FutureState();
$future = new Future($state);
show('pending', $state->isCompleted(), $future->isCompleted(), $future->getCompletedFileAndLine(), $future->getCompletedLocation());
$awaiters = [spawn(fn() => $future->await()), spawn(fn() => await(new Future($state)))];
suspend();
$state->complete('value');
show('awaiters', await_all_or_fail($awaiters), $future->await());
show('lines', $future->getCreatedFileAndLine()[1] - __LINE__, $state->getCompletedFileAndLine()[1] - __LINE__);
attempt('again', fn() => $state->complete('other'));
attempt('error after it', fn() => $state->error(new Exception()));
$future->cancel();
show('cancel after it', $future->isCancelled(), $future->await());
attempt('completed', fn() => Future::completed()->await());
attempt('failed', fn() => Future::failed(new LogicException('broken'))->await());

$future = new Future($state = new FutureState());
attempt('token', fn() => $future->await(timeout(1)));
$future->cancel();
attempt('cancelled', fn() => $future->await());
show('state', $future->isCancelled(), $future->isCompleted());
?>
--EXPECTF--
pending: false false [null,0] "unknown"
awaiters: ["value","value"] "value"
lines: -7 -2
again: Async\AsyncException(%sfuture-state.php:12)
error after it: Async\AsyncException(%sfuture-state.php:12)
cancel after it: false "value"
completed: null
failed: LogicException(broken)
token: Async\OperationCanceledException(Operation has been cancelled)
cancelled: Async\AsyncCancellation(Future has been cancelled)
state: true true
