--TEST--
Manual: nested coroutines
--FILE--
<?php
use function Async\{await, spawn};

spawn(function () {
    echo "Parent coroutine\n";
    $child1 = spawn(function () {
        echo "Child coroutine 1\n";
        return "Result 1";
    });
    $child2 = spawn(function () {
        echo "Child coroutine 2\n";
        return "Result 2";
    });

    $result1 = await($child1);
    $result2 = await($child2);
    echo "Parent received: $result1 and $result2\n";
});
?>
--EXPECT--
Parent coroutine
Child coroutine 1
Child coroutine 2
Parent received: Result 1 and Result 2
