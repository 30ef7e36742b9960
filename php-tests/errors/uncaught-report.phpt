--TEST--
An uncaught error names its own place, shows nothing of the spawner, and reaches set_exception_handler()
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

echo capture_php(<<<'PHP'
    function fail() { throw new Exception('boom'); }
    function spawner() { spawn('fail'); }
    spawner();
    PHP)[0];
run_php(<<<'PHP'
    set_exception_handler(function ($error) {
        delay(1);
        show('handler', $error, await(spawn(fn() => 'may wait')));
        exit(9);
    });
    spawn(fn() => throw new Exception('in a coroutine'));
    PHP);
run_php(<<<'PHP'
    set_exception_handler(fn($error) => throw new LogicException('handler failed'));
    register_shutdown_function(fn() => print "shutdown function\n");
    spawn(fn() => throw new Exception('in a coroutine'));
    PHP);
?>
--EXPECTF--
Fatal error: Uncaught Exception: boom in child.php:1
Stack trace:
#0 [internal function]: fail()
#1 {main}
  thrown in child.php on line 1
handler: Exception(in a coroutine) "may wait"
status 9
Fatal error: Uncaught %AException: handler failed
shutdown function
status 255
