--TEST--
An error that a cancellation covers in a finally block is found after other cancellations, by whatever way it came
--FILE--
<?php
use Async\{AsyncCancellation, Scope};
use function Async\{await, current_coroutine, delay, iterate, spawn, suspend};

require __DIR__ . '/../support/report.inc';

function cancelled($reason = null)
{
    ($coroutine = spawn(fn() => null))->cancel($reason);
    return $coroutine;
}

function fail_through($inner, $outer)
{
    try {
        try {
            throw new Exception('kept');
        } finally {
            $inner();
        }
    } finally {
        $outer();
    }
}

$waitForOwn = function () {
    spawn(current_coroutine()->cancel(...), new AsyncCancellation('own', 0, new Exception('its cause')));
    delay(60_000);
};
$swallowMany = function () {
    for ($i = 0; $i < 20; $i++) {
        try { await(cancelled()); } catch (AsyncCancellation) {}
    }
};
$swallowOwn = function () {
    spawn(current_coroutine()->cancel(...));
    try { delay(60_000); } catch (AsyncCancellation) {}
};
$waitForScope = function () {
    ($scope = new Scope())->spawn(delay(...), 60_000);
    spawn($scope->cancel(...));
    $scope->awaitCompletion();
};
$cases = [
    'own, then own' => [$waitForOwn, $swallowOwn],
    'awaited, then many' => [fn() => await(cancelled()), $swallowMany],
    'iterate' => [fn() => iterate([1], fn() => throw new AsyncCancellation()), suspend(...)],
    'generator' => [fn() => Async\await_all((fn() => yield throw new AsyncCancellation())()), suspend(...)],
    'scope' => [$waitForScope, suspend(...)],
];
foreach ($cases as $name => $steps) {
    attempt($name, fn() => await(spawn(fail_through(...), ...$steps)));
}
?>
--EXPECT--
own, then own: Exception(kept)
awaited, then many: Exception(kept)
iterate: Exception(kept)
generator: Exception(kept)
scope: Exception(kept)
