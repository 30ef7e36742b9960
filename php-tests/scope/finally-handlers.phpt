--TEST--
A scope's finally handlers run once, after it closes or is dropped, not when it is idle
--FILE--
<?php
use Async\Scope;
use function Async\{await, delay, suspend};

require_once __DIR__ . '/../support/report.inc';

$scope = new Scope();
$scope->finally(fn($owner) => show('first', $owner === $scope));
$scope->finally(fn() => print "second\n");
await($scope->spawn(fn() => 1));
delay(1);
echo "idle\n";
$scope->spawn(function () {
    try {
        delay(60000);
    } finally {
        delay(1);
        echo "cleanup\n";
    }
});
suspend();
$scope->dispose();
$scope->dispose();
echo "disposed\n";
$scope->awaitAfterCancellation();
delay(1);

$dropped = new Scope();
$dropped->finally(fn() => print "dropped\n");
unset($dropped);
delay(1);

$failing = new Scope();
$failing->setExceptionHandler(fn($scope, $coroutine, $error) => show('one failure is bare', $error));
$failing->finally(fn() => throw new Exception('failed'));
$failing->dispose();
show('idle scope: closed, cancelled', $failing->isClosed(), $failing->isCancelled());
delay(1);

$kept = new Scope();
$kept->finally(fn() => print "at the end of the script\n");
?>
--EXPECT--
idle
disposed
cleanup
first: true
second
dropped
idle scope: closed, cancelled: true false
one failure is bare: Exception(failed)
at the end of the script
