--TEST--
The deadlock report follows display_errors, log_errors and async.debug_deadlock
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/child.inc';

$code = '$self = spawn(function () use (&$self) { await($self); });';
$log = tempnam(sys_get_temp_dir(), 'async');
$cases = [
    'displayed' => [],
    'hidden' => ['display_errors' => 0],
    'logged' => ['display_errors' => 0, 'log_errors' => 1, 'error_log' => $log],
    'switched off' => ['async.debug_deadlock' => 'off', 'log_errors' => 1, 'error_log' => $log],
];
foreach ($cases as $name => $ini) {
    file_put_contents($log, '');
    [$output, $status] = capture_php($code, $ini);
    show($name, substr_count($output, 'waits at'), substr_count(file_get_contents($log), 'waits at'), $status);
}
unlink($log);
run_php('ini_set("async.debug_deadlock", "0");' . $code);
?>
--EXPECT--
displayed: 1 0 255
hidden: 0 0 255
logged: 0 1 255
switched off: 0 0 255
Fatal error: Uncaught Async\DeadlockError: Deadlock detected: no active coroutines, 1 coroutines in waiting
status 255
