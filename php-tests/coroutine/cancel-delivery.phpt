--TEST--
A cancellation is delivered once, where the coroutine waits, and the first reason wins
--FILE--
<?php
use Async\AsyncCancellation;
use function Async\{await, current_coroutine, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

$unstarted = spawn(fn() => print "never\n");
$unstarted->cancel();
show('ends in its turn', $unstarted->isCompleted());
attempt('unstarted', fn() => await($unstarted));

$first = new AsyncCancellation('first');
$survivor = spawn(function () use ($first) {
    try {
        delay(10000);
    } catch (AsyncCancellation $caught) {
        show('same object', $caught === $first);
    }
    delay(1);
    return 'went on';
});
suspend();
$survivor->cancel($first);
$survivor->cancel(new AsyncCancellation('second'));
show('survivor', await($survivor), $survivor->isCancelled());

$stubborn = spawn(function () {
    attempt('wait', fn() => delay(10000));
    attempt('cleanup', fn() => delay(10000));
});
suspend();
$stubborn->cancel(new AsyncCancellation('one'));
suspend();
$stubborn->cancel(new AsyncCancellation('two'));
await($stubborn);

$self = spawn(function () {
    current_coroutine()->cancel();
    delay(1);
    echo "finishes its body\n";
    return 'dropped';
});
attempt('self', fn() => await($self));
attempt('again', fn() => await($self));
show('awaiter', current_coroutine()->isCancellationRequested());
?>
--EXPECT--
ends in its turn: false
unstarted: Async\AsyncCancellation(Coroutine cancelled)
same object: true
survivor: "went on" true
wait: Async\AsyncCancellation(one)
cleanup: Async\AsyncCancellation(two)
finishes its body
self: Async\AsyncCancellation(Coroutine cancelled)
again: Async\AsyncCancellation(Coroutine cancelled)
awaiter: false
