--TEST--
The runtime may start in a shutdown function or a late destructor
--FILE--
<?php
use function Async\{delay, spawn};

require_once __DIR__ . '/../support/child.inc';
require_once __DIR__ . '/../support/stand_ins.inc';

$work = 'function work() { spawn(function () { delay(1); echo "ran\n"; }); }';
run_php($work . 'register_shutdown_function("work");');
run_php($work . '$global = new OnDestruct(work(...));');
run_php($work . '$cycle = new OnDestruct(work(...)); $cycle->link = $cycle;');
run_php($work . 'class Holder { static $kept; } Holder::$kept = new OnDestruct(fn() => spawn(function () {
    delay(1);
    Holder::$kept = new OnDestruct(work(...));
}));');
run_php('register_shutdown_function(fn() => spawn(fn() => throw new Exception("from a shutdown function")));');
run_php('$global = new OnDestruct(fn() => spawn(fn() => throw new Exception("from a destructor")));');
run_php('$global = new OnDestruct(fn() => spawn(fn() => exit(4)));');
?>
--EXPECT--
ran
status 0
ran
status 0
ran
status 0
ran
status 0
Fatal error: Uncaught Exception: from a shutdown function
status 255
Fatal error: Uncaught Exception: from a destructor
status 255
status 4
