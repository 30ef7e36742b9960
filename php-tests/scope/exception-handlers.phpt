--TEST--
A handler takes errors but not cancellations, may wait, and spares the siblings
--FILE--
<?php
use Async\Scope;
use function Async\delay;

require_once __DIR__ . '/../support/report.inc';

$scope = new Scope();
$scope->setExceptionHandler(fn() => print "replaced\n");
$scope->setExceptionHandler(function ($from, $coroutine, $error) use ($scope, &$failing) {
    delay(1);
    show('handler', $from === $scope, $coroutine === $failing, $error);
});
$failing = $scope->spawn(fn() => throw new Exception('failed'));
$scope->spawn(fn() => 1)->cancel();
$sibling = $scope->spawn(function () {
    delay(5);
    return 'finished';
});
$scope->awaitCompletion();
show('sibling', $sibling->getResult(), $scope->isCancelled());
?>
--EXPECT--
handler: true true Exception(failed)
sibling: "finished" false
