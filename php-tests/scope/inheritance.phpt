--TEST--
Scopes form a tree, and cancel() goes down it, children first, never up or sideways
--FILE--
<?php
use Async\{AsyncCancellation, Scope};
use function Async\{await, delay, suspend};

require_once __DIR__ . '/../support/report.inc';

$root = new Scope();
[$left, $right] = [Scope::inherit($root), Scope::inherit($root)];
$leaf = await($left->spawn(fn() => Scope::inherit()));
show('children', $root->getChildScopes() === [$left, $right], $left->getChildScopes() === [$leaf]);
show('provides itself', $root->provideScope() === $root, $root instanceof Async\ScopeProvider);

foreach (compact('root', 'left', 'right', 'leaf') as $name => $scope) {
    $scope->spawn(attempt(...), $name, fn() => delay(60000));
}
suspend();
$left->cancel(new AsyncCancellation('left only'));
$left->awaitAfterCancellation();
show('cancelled', $root->isCancelled(), $right->isCancelled(), $left->isCancelled(), $leaf->isCancelled());
$root->cancel();
?>
--EXPECT--
children: true true
provides itself: true true
leaf: Async\AsyncCancellation(left only)
left: Async\AsyncCancellation(left only)
cancelled: false false true true
right: Async\AsyncCancellation(Scope was cancelled)
root: Async\AsyncCancellation(Scope was cancelled)
