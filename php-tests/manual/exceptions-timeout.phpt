--TEST--
Manual: a timeout is the cause of the interrupted wait
--FILE--
<?php
use Async\OperationCanceledException;
use function Async\{await, delay, spawn, timeout};

try {
    $coroutine = spawn(function () {
        delay(10000);
    });
    await($coroutine, timeout(1000));
} catch (OperationCanceledException $e) {
    echo "The operation did not finish in time\n";
    echo $e->getPrevious()::class, "\n";
}
$coroutine->cancel();
?>
--EXPECT--
The operation did not finish in time
Async\TimeoutException
