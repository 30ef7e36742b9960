--TEST--
An error survives a finally block that awaits a cancelled coroutine
--FILE--
<?php
use function Async\{await, await_all_or_fail, spawn};

$ways = [
    [spawn(...), await(...)],
    [spawn(...), fn($helper) => await_all_or_fail([$helper])],
    [Async\Future::completed()->map(...), await(...)],
    [fn($callback) => spawn(Async\iterate(...), [1], $callback), await(...)],
];
foreach ($ways as [$start, $wait]) {
    $task = $start(function () use ($wait) {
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
kept
kept
