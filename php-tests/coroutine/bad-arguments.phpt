--TEST--
Wrong types, values and counts give PHP's usual errors
--FILE--
<?php
use function Async\{await, delay, graceful_shutdown, protect, spawn, suspend, timeout};

require_once __DIR__ . '/../support/report.inc';

$coroutine = spawn(fn() => 1);
attempt('spawn', fn() => spawn());
attempt('spawn', fn() => spawn('no_such_function'));
attempt('spawn', fn() => spawn(42));
attempt('await', fn() => await(new stdClass()));
attempt('await', fn() => await($coroutine, 100));
attempt('await', fn() => await($coroutine, token: null));
attempt('suspend', fn() => suspend(1));
attempt('protect', fn() => protect('time'));
attempt('delay', fn() => delay(-1));
attempt('delay', fn() => delay('soon'));
attempt('delay', fn() => delay(NAN));
attempt('delay coerces', fn() => delay('1'));
attempt('delay, strict', fn() => eval('declare(strict_types=1); Async\delay("1");'));
attempt('sleep', fn() => Async\sleep(ms: -1));
attempt('timeout', fn() => timeout(0));
attempt('timeout', fn() => timeout(PHP_INT_MIN));
attempt('cancel', fn() => $coroutine->cancel(new Exception()));
attempt('finally', fn() => $coroutine->finally(null));
attempt('getId', fn() => $coroutine->getId(1));
attempt('graceful_shutdown', fn() => graceful_shutdown('now'));
show('unharmed', await($coroutine));
?>
--EXPECT--
spawn: ArgumentCountError(Async\spawn() expects at least 1 argument, 0 given)
spawn: TypeError(Async\spawn(): Argument #1 ($task) must be a valid callback, function "no_such_function" not found or invalid function name)
spawn: TypeError(Async\spawn(): Argument #1 ($task) must be a valid callback, no array or string given)
await: TypeError(Async\await(): Argument #1 ($awaitable) must be of type Async\Completable, stdClass given)
await: TypeError(Async\await(): Argument #2 ($cancellation) must be of type ?Async\Completable, int given)
await: Error(Unknown named parameter $token)
suspend: ArgumentCountError(Async\suspend() expects exactly 0 arguments, 1 given)
protect: TypeError(Async\protect(): Argument #1 ($closure) must be of type Closure, string given)
delay: ValueError(Async\delay(): Argument #1 ($ms) must be greater than or equal to 0)
delay: TypeError(Async\delay(): Argument #1 ($ms) must be of type int, string given)
delay: TypeError(Async\delay(): Argument #1 ($ms) must be of type int, float given)
delay coerces: null
delay, strict: TypeError(Async\delay(): Argument #1 ($ms) must be of type int, string given)
sleep: ValueError(Async\sleep(): Argument #1 ($ms) must be greater than or equal to 0)
timeout: ValueError(Timeout value must be greater than 0)
timeout: ValueError(Timeout value must be greater than 0)
cancel: TypeError(Async\Coroutine::cancel(): Argument #1 ($cancellation) must be of type ?Async\AsyncCancellation, Exception given)
finally: TypeError(Async\Coroutine::finally(): Argument #1 ($callback) must be of type Closure, null given)
getId: ArgumentCountError(Async\Coroutine::getId() expects exactly 0 arguments, 1 given)
graceful_shutdown: TypeError(Async\graceful_shutdown(): Argument #1 ($cancellationError) must be of type ?Async\AsyncCancellation, string given)
unharmed: 1
