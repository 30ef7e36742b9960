--TEST--
Manual: checking the state
--FILE--
<?php
use function Async\{delay, spawn, suspend};

function longTask()
{
    delay(50);
}

$coro = spawn(longTask(...));
var_dump($coro->isQueued());
var_dump($coro->isStarted());

suspend();

var_dump($coro->isStarted());
var_dump($coro->isRunning());
var_dump($coro->isSuspended());
var_dump($coro->isCompleted());
var_dump($coro->isCancelled());
?>
--EXPECT--
bool(true)
bool(false)
bool(true)
bool(false)
bool(true)
bool(false)
bool(false)
