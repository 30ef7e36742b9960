--TEST--
Endless recursion and an endless loop in a coroutine hit PHP's limits
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs the memory manager'); ?>
--FILE--
<?php
use function Async\{delay, spawn, suspend};

require_once __DIR__ . '/../support/child.inc';

$waiter = 'register_shutdown_function(fn() => print "shutdown function\n"); spawn(delay(...), 60000);';
run_php($waiter . 'function down() { down(); } spawn("down");', ['memory_limit' => '16M']);
run_php($waiter . 'spawn(function () { while (true) suspend(); });', ['max_execution_time' => 1]);
?>
--EXPECTF--
Fatal error: Allowed memory size of 16777216 bytes exhausted%s
shutdown function
status 255
Fatal error: Maximum execution time of 1 second exceeded
shutdown function
status 255
