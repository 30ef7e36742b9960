--TEST--
Manual: both recommended catch blocks let a cancellation through
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/report.inc';

function handleError($e)
{
    echo "handled {$e->getMessage()}\n";
}

function catchSpecific($coroutine)
{
    try {
        await($coroutine);
    } catch (\Exception $e) {
        handleError($e);
    }
}

function catchAll($coroutine)
{
    try {
        await($coroutine);
    } catch (Async\AsyncCancellation $e) {
        throw $e;
    } catch (\Throwable $e) {
        handleError($e);
    }
}

foreach (['catchSpecific', 'catchAll'] as $catcher) {
    $catcher(spawn(fn() => throw new Exception('a failure')));
    $cancelled = spawn(fn() => 1);
    $cancelled->cancel();
    attempt($catcher, fn() => $catcher($cancelled));
}
?>
--EXPECT--
handled a failure
catchSpecific: Async\AsyncCancellation(Coroutine cancelled)
handled a failure
catchAll: Async\AsyncCancellation(Coroutine cancelled)
