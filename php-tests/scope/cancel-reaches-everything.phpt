--TEST--
cancel() and dispose() reach safe scopes and zombies, and queued coroutines never start
--FILE--
<?php
use Async\Scope;
use function Async\{delay, suspend};

require_once __DIR__ . '/../support/report.inc';

foreach (['cancel', 'dispose'] as $method) {
    $safe = Scope::inherit();
    $safe->spawn(attempt(...), "$method, safe", fn() => delay(60000));
    $abandoned = new Scope();
    $abandoned->spawn(attempt(...), "$method, zombie", fn() => delay(60000));
    $parent = new Scope();
    $below = Scope::inherit($parent)->allowZombies();
    $below->spawn(attempt(...), "$method, zombie below", fn() => delay(60000));
    suspend();
    $abandoned->disposeSafely();
    unset($below);
    $safe->spawn(fn() => print "never\n");
    foreach ([$safe, $abandoned, $parent] as $scope) {
        $scope->$method();
        $scope->awaitAfterCancellation();
    }
}
?>
--EXPECT--
cancel, safe: Async\AsyncCancellation(Scope was cancelled)
cancel, zombie: Async\AsyncCancellation(Scope was cancelled)
cancel, zombie below: Async\AsyncCancellation(Scope was cancelled)
dispose, safe: Async\AsyncCancellation(Scope was cancelled)
dispose, zombie: Async\AsyncCancellation(Scope was cancelled)
dispose, zombie below: Async\AsyncCancellation(Scope was cancelled)
