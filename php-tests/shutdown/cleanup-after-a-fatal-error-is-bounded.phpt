--TEST--
After a fatal error, a scope's finally callback cannot outlast async.shutdown_timeout
--FILE--
<?php
require __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    $scope = new Scope();
    $scope->finally(function () { echo "cleanup starts\n"; delay(600_000); });
    await(spawn(fn() => eval('function show() {}')));
    PHP, ['async.shutdown_timeout' => 0.1]);
?>
--EXPECTF--
Fatal error: Cannot redeclare %s
cleanup starts
Warning: 1 coroutine(s) outlasted async.shutdown_timeout and were unwound: %s
status 255
