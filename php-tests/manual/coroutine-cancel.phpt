--TEST--
Manual: cancelling a coroutine
--FILE--
<?php
use function Async\spawn;

$coro = spawn(function () {
    try {
        echo "Starting long work\n";
        for ($i = 0; $i < 100; $i++) {
            Async\sleep(100);
            echo "Iteration $i\n";
        }
        echo "Finished\n";
    } catch (Async\AsyncCancellation $e) {
        echo "I was cancelled during an iteration\n";
    }
});

Async\sleep(1000);
$coro->cancel();
?>
--EXPECTF--
Starting long work
Iteration 0
%r(Iteration \d\n){1,9}%rI was cancelled during an iteration
