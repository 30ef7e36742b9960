--TEST--
Thousands of coroutines wait at once, in a deep chain, and leave no memory behind
--INI--
memory_limit=512M
--FILE--
<?php
use Async\Scope;
use function Async\{await, delay, spawn, suspend, timeout};

require_once __DIR__ . '/../support/report.inc';

function chain($depth) { return $depth ? await(spawn('chain', $depth - 1)) + 1 : 0; }
show('chain', chain(3000));

function round_of_work()
{
    $scope = new Scope();
    $scope->setExceptionHandler(fn() => null);
    for ($i = 0; $i < 300; $i++) {
        $scope->spawn(fn() => await(spawn(suspend(...)), timeout(3600000)));
        $scope->spawn(fn() => throw new Exception())->finally(fn() => null);
        $scope->spawn(delay(...), 3600000)->getContext()->set('key', $i);
    }
    delay(1);
    $scope->cancel();
    $scope->awaitAfterCancellation(fn() => null);
}
round_of_work();
gc_collect_cycles();
$before = memory_get_usage();
for ($round = 0; $round < 10; $round++) {
    round_of_work();
}
gc_collect_cycles();
show('flat', memory_get_usage() - $before < 50000);
?>
--EXPECT--
chain: 3000
flat: true
