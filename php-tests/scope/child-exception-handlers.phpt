--TEST--
An error from below goes to the child-scope handler, else the general one, else further up
--FILE--
<?php
use Async\Scope;
use function Async\delay;

require_once __DIR__ . '/../support/report.inc';

function fail_in($scope, $message)
{
    $scope->spawn(fn() => throw new Exception($message));
    delay(1);
}

$parent = new Scope();
$parent->setExceptionHandler(fn($scope, $coroutine, $error) => show('general', $error));
fail_in(Scope::inherit($parent), 'no child handler');
$parent->setChildScopeExceptionHandler(fn($scope, $coroutine, $error) => show('child', $error));
fail_in($parent, 'own');
fail_in(Scope::inherit($middle = Scope::inherit($parent)), 'two levels down');
show('cancelled on the way', $middle->isCancelled(), $parent->isCancelled());

$rethrowing = Scope::inherit($parent);
$rethrowing->setExceptionHandler(fn($scope, $coroutine, $error) => throw new LogicException('handler failed', 0, $error));
fail_in($rethrowing, 'first');
?>
--EXPECT--
general: Exception(no child handler)
general: Exception(own)
child: Exception(two levels down)
cancelled on the way: true false
child: LogicException(handler failed)
