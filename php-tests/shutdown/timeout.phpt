--TEST--
Coroutines that outlast async.shutdown_timeout are unwound uncatchably and reported
--FILE--
<?php
require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/child.inc';

$stubborn = <<<'PHP'
    register_shutdown_function(fn() => print "shutdown function\n");
    spawn(function () {
        while (true) {
            try { delay(60000); } catch (Throwable $caught) { show('caught', $caught); }
        }
    });
    spawn(fn() => protect(fn() => delay(60000)));
    suspend();
    PHP;
foreach (['exit(3);', 'throw new Exception("boom");'] as $end) {
    run_php($stubborn . $end, ['async.shutdown_timeout' => 0.1]);
}
show('default', ini_get('async.shutdown_timeout'));
?>
--EXPECTF--
caught: Async\AsyncCancellation(Graceful shutdown)
Warning: %S2 coroutine(s) outlasted async.shutdown_timeout%schild.php:4%schild.php:7%S
shutdown function
status 3
caught: Async\AsyncCancellation(Graceful shutdown)
Warning: %S2 coroutine(s) outlasted async.shutdown_timeout%s
Fatal error: Uncaught Exception: boom
shutdown function
status 255
default: "30"
