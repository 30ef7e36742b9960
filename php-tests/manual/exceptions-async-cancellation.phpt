--TEST--
Manual: catching AsyncCancellation
--FILE--
<?php
use Async\AsyncCancellation;
use function Async\{delay, spawn};

$coroutine = spawn(function () {
    try {
        delay(10000);
    } catch (AsyncCancellation $e) {
        echo "Cancelled: " . $e->getMessage() . "\n";
    }
});

delay(100);
$coroutine->cancel();
?>
--EXPECT--
Cancelled: Coroutine cancelled
