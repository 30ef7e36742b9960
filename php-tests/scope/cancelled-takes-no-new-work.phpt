--TEST--
A cancelled scope refuses outside work, lets its own clean up, and is finished only after that
--FILE--
<?php
use Async\Scope;
use function Async\{await, delay, protect, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

$scope = new Scope();
$child = Scope::inherit($scope);
$scope->spawn(function () {
    try {
        delay(60000);
    } finally {
        echo await(spawn(function () {
            delay(2);
            return "helper of the cleanup\n";
        }));
    }
});
$scope->spawn(fn() => protect(function () {
    delay(1);
    $GLOBALS['protected'] = await(spawn(fn() => 'helper of protect()'));
}));
suspend();
$scope->cancel();
attempt('outside', fn() => $scope->spawn(fn() => 1));
attempt('child', fn() => $child->spawn(fn() => 1));
attempt('new child', fn() => Scope::inherit($scope)->spawn(fn() => 1));
show('cancelled, finished', $scope->isCancelled(), $scope->isFinished());
$scope->awaitAfterCancellation();
show($protected, $scope->isFinished(), $scope->isClosed());
?>
--EXPECTF--
outside: Async\AsyncException(Cannot spawn a coroutine in a closed scope)
child: Async\AsyncException(Cannot spawn a coroutine in a closed scope)
new child: Async\AsyncException(%s)
cancelled, finished: true false
helper of the cleanup
helper of protect(): true true
