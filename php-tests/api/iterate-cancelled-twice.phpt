--TEST--
iterate() throws its caller's own cancellation, bare, when its workers are cancelled too
--FILE--
<?php
use function Async\{await, delay, get_coroutines, iterate, spawn};

$caller = spawn(fn() => iterate([1, 2], fn() => delay(60_000), 2));
delay(5);
array_map(fn($worker) => $worker->cancel(), array_slice(get_coroutines(), 2));
$caller->cancel($own = new Async\AsyncCancellation('own'));
try {
    await($caller);
} catch (Cancellation $thrown) {
    var_dump($thrown === $own, $thrown->getPrevious());
}
?>
--EXPECT--
bool(true)
NULL
