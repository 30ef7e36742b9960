--TEST--
An unclaimed error cancels its siblings in any explicit scope; an awaited one does not
--FILE--
<?php
use Async\Scope;
use function Async\{await, delay};

require_once __DIR__ . '/../support/report.inc';

foreach (['new' => new Scope(), 'safe' => Scope::inherit()] as $kind => $scope) {
    $sibling = $scope->spawn(delay(...), 60000);
    attempt("$kind, awaited", fn() => await($scope->spawn(fn() => throw new Exception('claimed'))));
    show('sibling cancelled', $sibling->isCancellationRequested());
    $scope->spawn(fn() => throw new Exception('unclaimed'));
    attempt("$kind, not awaited", fn() => $scope->awaitCompletion());
    attempt('sibling', fn() => await($sibling));
}
?>
--EXPECTF--
new, awaited: Exception(claimed)
sibling cancelled: false
new, not awaited: Exception(unclaimed)
sibling: Async\AsyncCancellation(%s)
safe, awaited: Exception(claimed)
sibling cancelled: false
safe, not awaited: Exception(unclaimed)
sibling: Async\AsyncCancellation(%s)
