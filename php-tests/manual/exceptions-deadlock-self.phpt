--TEST--
Manual: a coroutine waits for itself
--INI--
async.debug_deadlock=0
--FILE--
<?php
use function Async\{await, spawn};

$coroutine = spawn(function () use (&$coroutine) {
    await($coroutine);
});
?>
--EXPECTF--
Fatal error: Uncaught Async\DeadlockError: Deadlock detected: no active coroutines, 1 coroutines in waiting in %a
