--TEST--
A fatal error stops all coroutines, and shutdown functions see it and may start new ones
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/child.inc';

$waiter = <<<'PHP'
    register_shutdown_function(function () {
        show('shutdown function', str_contains(error_get_last()['message'], 'twice'), await(spawn(fn() => delay(1) ?? 'works')));
    });
    function twice() {}
    function fatal() { eval('function twice() {}'); }
    [$a, $b] = socket_pair();
    spawn(function () use ($a) { try { fread($a, 1); } finally { echo "never\n"; } });
    spawn(function () { while (true) suspend(); });
    suspend();
    PHP;
run_php($waiter . 'fatal();');
run_php($waiter . 'await(spawn("fatal")); echo "never\n";');
run_php($waiter . 'spawn("fatal");');
run_php($waiter . 'spawn(fn() => (new Fiber("fatal"))->start());');
run_php($waiter . '(new Fiber(fn() => await(spawn("fatal"))))->start();');
?>
--EXPECTF--
Fatal error: Cannot redeclare %s
shutdown function: true "works"
status 255
Fatal error: Cannot redeclare %s
shutdown function: true "works"
status 255
Fatal error: Cannot redeclare %s
shutdown function: true "works"
status 255
Fatal error: Cannot redeclare %s
shutdown function: true "works"
status 255
Fatal error: Cannot redeclare %s
shutdown function: true "works"
status 255
