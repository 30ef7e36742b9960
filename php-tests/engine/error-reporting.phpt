--TEST--
A coroutine starts with the configured error_reporting, also when spawned under @
--FILE--
<?php
use function Async\{await, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

error_reporting(E_ALL & ~E_USER_NOTICE);
$level = error_reporting();
show('plain', await(spawn(error_reporting(...))) === $level);
show('under @', @await(spawn(error_reporting(...))) === $level);
$cancelled = spawn(fn() => @delay(60000));
suspend();
$cancelled->cancel();
show('after one was cancelled under @', await(spawn(error_reporting(...))) === $level, error_reporting() === $level);
?>
--EXPECT--
plain: true
under @: true
after one was cancelled under @: true true
