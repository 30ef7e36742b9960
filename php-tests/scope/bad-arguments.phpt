--TEST--
Scope refuses wrong arguments and stays usable
--FILE--
<?php
use Async\Scope;
use function Async\await;

require_once __DIR__ . '/../support/report.inc';

$scope = new Scope();
attempt('inherit', fn() => Scope::inherit('parent'));
attempt('spawn', fn() => $scope->spawn(42));
attempt('cancel', fn() => $scope->cancel('why'));
attempt('wait', fn() => $scope->awaitCompletion(5));
attempt('handler', fn() => $scope->setExceptionHandler('no_such_function'));
attempt('handler', fn() => $scope->awaitAfterCancellation([]));
attempt('timeout', fn() => $scope->disposeAfterTimeout(-1));
$work = $scope->spawn(fn() => 'usable');
try {
    $scope->__construct();
} catch (Throwable) {
}
show('after a second constructor call', await($work));
?>
--EXPECTF--
inherit: TypeError(Async\Scope::inherit(): Argument #1 ($parentScope) must be of type ?Async\Scope, string given)
spawn: TypeError(Async\Scope::spawn(): Argument #1 ($callable) must be of type Closure, int given)
cancel: TypeError(Async\Scope::cancel(): Argument #1 ($cancellationError) must be of type ?Async\AsyncCancellation, string given)
wait: TypeError(Async\Scope::awaitCompletion(): Argument #1 ($cancellation) must be of type ?Async\Awaitable, int given)
handler: TypeError(Async\Scope::setExceptionHandler(): Argument #1 ($exceptionHandler) must be a valid callback, %s)
handler: TypeError(Async\Scope::awaitAfterCancellation(): Argument #1 ($errorHandler) must be a valid callback%s)
timeout: ValueError(Async\Scope::disposeAfterTimeout(): Argument #1 ($timeout) must be greater than or equal to 0)
after a second constructor call: "usable"
