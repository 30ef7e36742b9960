--TEST--
Buffered output of a coroutine is not lost to exit() or an uncaught error
--FILE--
<?php
use function Async\{delay, spawn, suspend};

require_once __DIR__ . '/../support/child.inc';

$buffering = 'spawn(function () { ob_start(); echo "buffered\n"; delay(60000); }); suspend();';
run_php($buffering . 'exit(3);');
run_php($buffering . 'throw new Exception("boom");');
run_php('spawn(function () { ob_start(); echo "buffered\n"; eval("class A {} class A {}"); });');
?>
--EXPECTF--
buffered
status 3
buffered
Fatal error: Uncaught Exception: boom
status 255
buffered
Fatal error: Cannot %s
status 255
