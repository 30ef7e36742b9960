--TEST--
Chains of 100,000 futures or scopes do not overflow the native stack
--FILE--
<?php
use Async\{Future, FutureState, Scope};
use function Async\{await, current_context, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

ini_set('memory_limit', '1G');
const LENGTH = 100000;

function chain($future)
{
    for ($step = fn($n) => $n + 1, $i = 0; $i < LENGTH; $i++) {
        $future = $future->map($step);
    }
    return $future;
}

$last = chain(new Future($state = new FutureState()));
gc_collect_cycles();
$state->complete(0);
show('completed', $last->await());
attempt('failed', fn() => chain(Future::failed(new Exception('at the start')))->await());
chain(new Future($state = new FutureState()))->ignore();
unset($state);
echo "dropped\n";

// On the smaller stack of a coroutine.
await(spawn(function () {
    $scopes = [new Scope()];
    await($scopes[0]->spawn(fn() => current_context()->set('key', 'from the root')));
    for ($i = 0; $i < LENGTH; $i++) {
        $scopes[] = Scope::inherit($scopes[$i]);
    }
    show('context', await(end($scopes)->spawn(fn() => current_context()->get('key'))));
    end($scopes)->spawn(until_cancelled(...), 'the deepest');
    suspend();
    $scopes[0]->cancel();
    $scopes[0]->awaitAfterCancellation();
}));
echo "released\n";
?>
--EXPECT--
completed: 100000
failed: Exception(at the start)
dropped
context: "from the root"
the deepest cleaned up
released
