--TEST--
Manual: await() throws the coroutine's error
--FILE--
<?php
use function Async\{await, spawn};

$coro = spawn(function () {
    throw new Exception("Oops!");
});

try {
    $result = await($coro);
} catch (Exception $e) {
    echo "Caught error: " . $e->getMessage() . "\n";
}
?>
--EXPECT--
Caught error: Oops!
