--TEST--
A very deep chain of scopes is searched, cancelled and freed without overflowing a stack
--FILE--
<?php
use Async\Scope;
use function Async\{await, current_context, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

await(spawn(function () {
    $scopes = [$root = new Scope()];
    await($root->spawn(fn() => current_context()->set('key', 'from the root')));
    for ($i = 0; $i < 30000; $i++) {
        $scopes[] = Scope::inherit($scopes[$i]);
    }
    show('found', await(end($scopes)->spawn(fn() => current_context()->get('key'))));
    end($scopes)->spawn(attempt(...), 'deepest', fn() => delay(60000));
    suspend();
    $root->cancel();
    $root->awaitAfterCancellation();
}));
echo "freed\n";
?>
--EXPECT--
found: "from the root"
deepest: Async\AsyncCancellation(Scope was cancelled)
freed
