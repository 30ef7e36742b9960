--TEST--
awaitCompletion() waits for the whole subtree, late spawns included, and its token is optional
--FILE--
<?php
use Async\Scope;
use function Async\{await, delay, spawn, timeout};

require_once __DIR__ . '/../support/report.inc';

$scope = new Scope();
$scope->awaitCompletion();
$child = Scope::inherit($scope);
$scope->spawn(function ($word) use ($child) {
    delay(1);
    spawn(fn() => $child->spawn(function () use ($word) {
        delay(5);
        echo "$word\n";
    }));
}, word: 'late grandchild');
show('finished', $scope->isFinished());
$scope->awaitCompletion();
show('finished, closed, cancelled', $scope->isFinished(), $scope->isClosed(), $scope->isCancelled());

$slow = $scope->spawn(delay(...), 60000);
attempt('token', fn() => $scope->awaitCompletion(timeout(1)));
show('work goes on', $slow->isCancellationRequested(), $scope->isCancelled());
attempt('from inside', fn() => await($scope->spawn(fn() => $scope->awaitCompletion())));
attempt('from below', fn() => await($child->spawn(fn() => $scope->awaitCompletion())));
$scope->cancel();
attempt('cancelled', fn() => $scope->awaitCompletion());
?>
--EXPECT--
finished: false
late grandchild
finished, closed, cancelled: true false false
token: Async\OperationCanceledException(Operation has been cancelled)
work goes on: false false
from inside: Async\AsyncException(Cannot await completion of scope from a coroutine that belongs to the same scope or its children)
from below: Async\AsyncException(Cannot await completion of scope from a coroutine that belongs to the same scope or its children)
cancelled: Async\AsyncCancellation(The scope has been cancelled)
