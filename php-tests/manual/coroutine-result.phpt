--TEST--
Manual: getting the result, while other coroutines run
--FILE--
<?php
use function Async\{await, spawn};

$coroutine = spawn(function () {
    sleep(2);
    return "Done!";
});
spawn(fn() => print "Another coroutine runs meanwhile\n");

echo "Coroutine started\n";
$result = await($coroutine);
echo "Result: $result\n";
?>
--EXPECT--
Coroutine started
Another coroutine runs meanwhile
Result: Done!
