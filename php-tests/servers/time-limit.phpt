--TEST--
max_execution_time ends a busy coroutine, and the wait for those left at the end
--FILE--
<?php
require __DIR__ . '/servers.inc';

on_each_server(function ($server) {
    $bystander = <<<'PHP'
        register_shutdown_function(fn() => note('shutdown function'));
        spawn(function () { try { delay(60_000); } finally { note('cleaned up'); } });
        PHP;
    $server->visit('busy', $bystander . 'await(spawn(function () { while (true); }));');
    $server->visit('left-waiting', $bystander);
    $server->visit('next', 'echo await(spawn(function () { delay(5); return count(Async\get_coroutines()); }));');
}, ['max_execution_time' => 1]);
?>
--EXPECTF--
-- busy: 500 ""
PHP Fatal error:  Maximum execution time of 1 second exceeded
shutdown function
-- left-waiting: 200 ""
PHP Warning:  1 coroutine(s) outlasted max_execution_time and were unwound: coroutine #%d, spawned at %s
cleaned up
shutdown function
-- next: 200 "2"
