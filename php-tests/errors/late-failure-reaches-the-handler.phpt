--TEST--
The warning of a late failure goes to the error handler
--FILE--
<?php
use function Async\{await, delay, spawn, timeout};

set_error_handler(function ($n, $m) { echo "handler: $m\n"; });
function f() { try { await(spawn(function () { delay(10); define('FAILED', true); throw new Exception('late'); }), timeout(1)); } catch (Cancellation) {} }
ini_set('zend.exception_ignore_args', 1); f();
while (!defined('FAILED')) delay(1);
echo "end\n";
?>
--EXPECTF--
handler: A coroutine spawned at %s failed after its awaiter gave up: Exception: late
end
