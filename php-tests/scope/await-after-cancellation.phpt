--TEST--
awaitAfterCancellation() waits for all cleanup and hands over its errors
--FILE--
<?php
use Async\Scope;
use function Async\{delay, graceful_shutdown, suspend, timeout};

require_once __DIR__ . '/../support/report.inc';

function cancelled_scope(...$cleanups)
{
    $scope = new Scope();
    foreach ($cleanups as $cleanup) {
        $scope->spawn(function () use ($cleanup) {
            try {
                delay(60000);
            } finally {
                $cleanup();
            }
        });
    }
    suspend();
    $scope->cancel();
    return $scope;
}

attempt('not cancelled', fn() => (new Scope())->awaitAfterCancellation());

$scope = cancelled_scope(fn() => throw new Exception('one'), fn() => [delay(2), throw new Exception('two')]);
$scope->awaitAfterCancellation(fn($error, $from) => show('handler', $error, $from === $scope));

attempt('no handler', fn() => cancelled_scope(fn() => throw new Exception('three'))->awaitAfterCancellation());
attempt('handler throws', fn() => cancelled_scope(fn() => throw new Exception('four'))
    ->awaitAfterCancellation(fn() => throw new LogicException('from the handler')));
attempt('token', fn() => cancelled_scope(fn() => delay(60000))->awaitAfterCancellation(null, timeout(2)));
suspend();
graceful_shutdown();
?>
--EXPECT--
not cancelled: Async\AsyncException(Attempt to await a Scope that has not been cancelled)
handler: Exception(one) true
handler: Exception(two) true
no handler: Exception(three)
handler throws: LogicException(from the handler)
token: Async\OperationCanceledException(Operation has been cancelled)
