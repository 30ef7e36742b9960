--TEST--
Manual: two coroutines wait for each other
--INI--
async.debug_deadlock=0
--FILE--
<?php
use function Async\{await, spawn};

$c1 = spawn(function () use (&$c2) {
    await($c2);
});

$c2 = spawn(function () use (&$c1) {
    await($c1);
});
?>
--EXPECTF--
Fatal error: Uncaught Async\DeadlockError: Deadlock detected: no active coroutines, 2 coroutines in waiting in %a
