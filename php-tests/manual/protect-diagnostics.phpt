--TEST--
Manual: deferred cancellation; the first check is false, since cancel() comes later
--FILE--
<?php
use function Async\{current_coroutine, protect, spawn, suspend};

$coroutine = spawn(function () {
    protect(function () {
        $me = current_coroutine();
        echo $me->isCancellationRequested() ? "true" : "false";
        echo "\n";
        echo $me->isCancelled() ? "true" : "false";
        echo "\n";

        suspend();
        echo "Protected operation completed\n";
    });
    echo "This code will not run\n";
});

suspend();
$coroutine->cancel();
suspend();

echo $coroutine->isCancelled() ? "true" : "false";
?>
--EXPECT--
false
false
Protected operation completed
true
