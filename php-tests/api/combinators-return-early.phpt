--TEST--
The await_* functions return as soon as the answer is known, and leave the other members alone
--FILE--
<?php
use function Async\{await, await_all, await_all_or_fail, await_any_of, await_any_of_or_fail, await_any_or_fail, await_first_success, delay, spawn, suspend, timeout};

require_once __DIR__ . '/helpers.inc';

$slow = spawn(delay(...), 60000);
show('any', await_any_or_fail([$slow, later(1, 'A')]));
show('first success', await_first_success([$slow, later(1, 'A')]));
show('any of', await_any_of(1, [$slow, later(1, 'A')]), await_any_of_or_fail(1, [$slow, later(1, 'A')]));
attempt('all', fn() => await_all_or_fail([$slow, later(1, new Exception('early'))]));
attempt('token', fn() => await_all([$slow], timeout(1)));
attempt('timeout as a member', fn() => await_any_or_fail([$slow, timeout(1)]));
$waiter = spawn(fn() => attempt('cancelled', fn() => await_all([$slow])));
suspend();
$waiter->cancel();
await($waiter);

function stalling()
{
    yield later(1, 'A');
    until_cancelled('the source');
}
$result = await_any_or_fail(stalling());
turns();
show('stalling source', $result);
attempt('failing source', fn() => await_all((function () use ($slow) {
    yield $slow;
    after(1, new Exception('source'));
})()));
show('untouched', $slow->isCancellationRequested(), $slow->isCompleted());
$slow->cancel();
show('a loser may fail unread', await_any_or_fail([later(1, 'A'), later(5, new Exception('late'))]));
?>
--EXPECT--
any: "A"
first success: ["A",[]]
any of: [{"1":"A"},[]] {"1":"A"}
all: Exception(early)
token: Async\OperationCanceledException(Operation has been cancelled)
timeout as a member: Async\TimeoutException(Timeout occurred after 1 milliseconds)
cancelled: Async\AsyncCancellation(Coroutine cancelled)
the source cleaned up
stalling source: "A"
failing source: Exception(source)
untouched: false false
a loser may fail unread: "A"
