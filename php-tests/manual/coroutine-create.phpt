--TEST--
Manual: creating a coroutine
--FILE--
<?php
use function Async\{await, spawn};

$coroutine = spawn(function () {
    echo "Hello from a coroutine!\n";
    return 42;
});
echo $coroutine::class, "\n";
echo await($coroutine), "\n";
?>
--EXPECT--
Async\Coroutine
Hello from a coroutine!
42
