--TEST--
disposeSafely() and dropping a safe scope let started coroutines run on; dropping any other cancels them
--FILE--
<?php
use Async\Scope;
use function Async\{await, delay, suspend};

require_once __DIR__ . '/../support/report.inc';

function start($scope, $name)
{
    $coroutine = $scope->spawn(attempt(...), $name, function () {
        suspend();
        delay(2);
        return 'ran on';
    });
    suspend();
    return $coroutine;
}

$scope = new Scope();
start($scope, 'disposed safely');
$scope->disposeSafely();
$scope->awaitAfterCancellation();

await(start(Scope::inherit(), 'dropped, inherits safety'));
await(start((new Scope())->allowZombies(), 'dropped, allowZombies'));
await(start(new Scope(), 'dropped'));
await(start(Scope::inherit()->asNotSafely(), 'dropped, asNotSafely'));
start(Scope::inherit(), 'keeps the script alive');
?>
--EXPECT--
disposed safely: "ran on"
dropped, inherits safety: "ran on"
dropped, allowZombies: "ran on"
dropped: Async\AsyncCancellation(Scope is being disposed due to object destruction)
dropped, asNotSafely: Async\AsyncCancellation(Scope is being disposed due to object destruction)
keeps the script alive: "ran on"
