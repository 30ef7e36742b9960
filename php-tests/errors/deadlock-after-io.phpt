--TEST--
Idle sockets and cancelled timers do not hide a deadlock, and catching it for ever does not hang
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

$ini = ['async.debug_deadlock' => 0, 'async.shutdown_timeout' => 0.1];
run_php(<<<'PHP'
    [$a, $b] = socket_pair();
    spawn(fwrite(...), $a, 'x');
    fread($b, 1);
    $sleeper = spawn(delay(...), 3600000);
    suspend();
    $sleeper->cancel();
    await(current_coroutine());
    PHP, $ini);
run_php(<<<'PHP'
    spawn(function () {
        while (true) {
            try { await(current_coroutine()); } catch (AsyncCancellation) {}
        }
    });
    PHP, $ini);
?>
--EXPECTF--
Fatal error: Uncaught Async\DeadlockError: Deadlock detected: no active coroutines, 1 coroutines in waiting
status 255
%AFatal error: Uncaught Async\DeadlockError: %s
status 255
