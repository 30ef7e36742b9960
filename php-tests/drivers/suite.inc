<?php

use Async\{AsyncCancellation, Scope};

use function Async\{await, delay, spawn, timeout};

/** Stretches times under valgrind. */
function slowed($milliseconds)
{
    return $milliseconds * (getenv('USE_ZEND_ALLOC') === '0' ? 5 : 1);
}

/** A text that comes back after so long. */
function slow($milliseconds, $text = 'slow')
{
    return "{$text}_wait" . slowed($milliseconds) . 'ms';
}

/**
 * Runs a scenario on each driver that $applies to. Prints the title, and a line for each driver that fails it.
 * A warning is a failure, unless it is silenced.
 */
function each_driver($title, $scenario, $applies = null)
{
    echo "$title\n";
    foreach (array_filter(drivers(), $applies) as $name => $driver) {
        set_error_handler(function ($level, $message) use ($name) {
            echo error_reporting() & $level ? "  $name warns: $message\n" : '';
        });
        $scope = new Scope();
        try {
            await($scope->spawn($scenario, $driver), timeout(slowed(5000)));
        } catch (Throwable $thrown) {
            echo "  $name: ", describe($thrown), ' at ', basename($thrown->getFile()), ":{$thrown->getLine()}\n";
        }
        $scope->cancel();
        $scope->awaitAfterCancellation();
        restore_error_handler();
    }
}

function named(...$names)
{
    return fn($driver) => in_array($driver->extension, $names);
}

/** Transfers on one multi handle run side by side instead. */
function takes_turns($driver)
{
    return $driver->hasWholeCalls && $driver->extension !== 'curl';
}

function check($isTrue, $what, ...$seen)
{
    $isTrue or throw new Exception("expected $what; got " . implode(' ', array_map(describe(...), $seen)));
}

function same($expected, $actual)
{
    check($expected === $actual, describe($expected), $actual);
}

/** What the action returns or throws. */
function outcome($action)
{
    try {
        return $action();
    } catch (Throwable $thrown) {
        return $thrown;
    }
}

/** Spawns the action. The coroutine returns what the action returns or throws. */
function start($action)
{
    return spawn(outcome(...), $action);
}

function await_each($coroutines)
{
    return array_map(fn($coroutine) => await($coroutine), $coroutines);
}

/** An error of the driver's or of ours, but no cancellation. */
function is_failure($outcome)
{
    return $outcome === false || $outcome instanceof Exception || $outcome instanceof Error;
}

/** Returns the milliseconds that the action took, by the clock and on the processor. */
function measure($action)
{
    $processor = function () {
        $usage = getrusage();
        return ($usage['ru_utime.tv_sec'] + $usage['ru_stime.tv_sec']) * 1e3
            + ($usage['ru_utime.tv_usec'] + $usage['ru_stime.tv_usec']) / 1e3;
    };
    [$clock, $used] = [hrtime(true), $processor()];
    $action();
    return [(hrtime(true) - $clock) / 1e6, $processor() - $used];
}

/** Cancels the action once it has waited a while, and checks that just this cancellation comes out of it, at once. */
function cancel_while_waiting($action, $after = 50)
{
    $seen = null;
    $coroutine = spawn(function () use ($action, &$seen) {
        $seen = outcome($action);
    });
    delay(slowed($after));
    $coroutine->cancel($cancellation = new AsyncCancellation('by the test'));
    [$took] = measure(fn() => outcome(fn() => await($coroutine)));
    check($seen === $cancellation, 'the cancellation', $seen);
    same(null, $cancellation->getPrevious());
    check($took < slowed(500), 'it at once', $took);
}
