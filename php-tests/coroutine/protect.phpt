--TEST--
protect() counts depth, lets tokens fire, and keeps a cancellation behind an error
--FILE--
<?php
use function Async\{await, delay, protect, spawn, suspend, timeout};

require_once __DIR__ . '/../support/report.inc';

function cancelled($body)
{
    $coroutine = spawn($body);
    suspend();
    $coroutine->cancel();
    await($coroutine);
}

cancelled(fn() => attempt('outer', fn() => protect(function () {
    protect(fn() => delay(2));
    delay(2);
    echo "still protected\n";
})));

cancelled(function () {
    attempt('error wins', fn() => protect(function () {
        delay(2);
        throw new LogicException('inside');
    }));
    attempt('next wait', fn() => delay(10000));
});

cancelled(fn() => attempt('after', fn() => protect(function () {
    $child = spawn(fn() => delay(10000));
    attempt('token', fn() => await($child, timeout(2)));
    $child->cancel();
    attempt('a child is not protected', fn() => await($child));
})));
?>
--EXPECT--
still protected
outer: Async\AsyncCancellation(Coroutine cancelled)
error wins: LogicException(inside)
next wait: Async\AsyncCancellation(Coroutine cancelled)
token: Async\OperationCanceledException(Operation has been cancelled)
a child is not protected: Async\AsyncCancellation(Coroutine cancelled)
after: Async\AsyncCancellation(Coroutine cancelled)
