--TEST--
Manual: a token interrupts a wait
--FILE--
<?php
use Async\OperationCanceledException;
use function Async\{await, delay, spawn, timeout};

$coroutine = spawn(function () {
    delay(10000);
    return "result";
});

try {
    await($coroutine, timeout(1000));
} catch (OperationCanceledException $e) {
    echo "Operation interrupted by the token\n";
    echo "Reason: " . $e->getPrevious()?->getMessage() . "\n";
} catch (\Exception $e) {
    echo "Error: " . $e->getMessage() . "\n";
}
$coroutine->cancel();
?>
--EXPECT--
Operation interrupted by the token
Reason: Timeout occurred after 1000 milliseconds
