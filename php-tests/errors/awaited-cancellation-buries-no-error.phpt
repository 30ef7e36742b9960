--TEST--
An error survives a finally block that awaits a cancelled coroutine
--FILE--
<?php
use function Async\{await, await_all_or_fail, spawn};

foreach ([await(...), fn($helper) => await_all_or_fail([$helper])] as $wait) {
    $task = spawn(function () use ($wait) {
        try {
            throw new Exception('kept');
        } finally {
            $helper = spawn(fn() => 1);
            $helper->cancel();
            $wait($helper);
        }
    });
    try {
        await($task);
    } catch (Exception $error) {
        echo $error->getMessage(), "\n";
    }
}
?>
--EXPECT--
kept
kept
