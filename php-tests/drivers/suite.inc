<?php

use Async\{AsyncCancellation, Scope};

use function Async\{await, delay, spawn, timeout};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/time.inc';

/** A text that comes back after so long. */
function slow($milliseconds, $text = 'slow')
{
    return "{$text}_wait" . slowed($milliseconds) . 'ms';
}

/** Runs a scenario in a scope of its own, and cancels what it leaves behind. Prints a line if it fails or is late. */
function run_scenario($name, $scenario, $arguments = [], $milliseconds = 5000)
{
    $scope = new Scope();
    try {
        await($scope->spawn($scenario, ...$arguments), timeout(slowed($milliseconds)));
    } catch (Throwable $thrown) {
        $places = [['file' => $thrown->getFile(), 'line' => $thrown->getLine()], ...$thrown->getTrace()];
        $isInTest = fn($place) => ($place['file'] ?? '') === get_included_files()[0];
        ['file' => $file, 'line' => $line] = current(array_filter($places, $isInTest)) ?: $places[0];
        echo "  $name: ", describe($thrown), ' at ', basename($file), ":$line\n";
        // Its trace may hold connections.
        unset($thrown, $places);
    }
    $scope->cancel();
    $scope->awaitAfterCancellation();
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
        run_scenario($name, $scenario, [$driver]);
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

function check_own_answer($outcome, $text)
{
    check($outcome === $text || is_failure($outcome), "$text or an error", $outcome);
}

/** Returns the milliseconds that the action took, by the clock and on the processor. */
function measure($action)
{
    [$clock, $used] = [now_ms(), processor_ms()];
    $action();
    return [now_ms() - $clock, processor_ms() - $used];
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
