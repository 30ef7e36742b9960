--TEST--
Native Fibers may wait inside coroutines and in main, nested too
--FILE--
<?php
use function Async\{await, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

function drive($name)
{
    $fiber = new Fiber(function () use ($name) {
        delay(1);
        $inner = new Fiber(fn() => Fiber::suspend(await(spawn(fn() => "$name inner"))));
        $sent = Fiber::suspend($inner->start());
        suspend();
        return "$sent back";
    });
    $first = $fiber->start();
    suspend();
    $fiber->resume($name);
    return "$first, {$fiber->getReturn()}";
}
[$a, $b] = [spawn('drive', 'a'), spawn('drive', 'b')];
show('results', drive('main'), await($a), await($b));

$fiber = new Fiber(fn() => delay(60000));
$cancelled = spawn($fiber->start(...));
suspend();
attempt('resumed while it waits', $fiber->resume(...));
$cancelled->cancel();
attempt('cancelled', fn() => await($cancelled));
show('terminated', $fiber->isTerminated());

$moved = new Fiber(fn() => [Fiber::suspend(), delay(1), 'finished elsewhere'][2]);
await(spawn($moved->start(...)));
await(spawn($moved->resume(...)));
show('moved', $moved->getReturn());

$left = new Fiber(function () {
    try {
        Fiber::suspend();
    } finally {
        echo "closed at the end\n";
    }
});
spawn($left->start(...));
?>
--EXPECT--
results: "main inner, main back" "a inner, a back" "b inner, b back"
resumed while it waits: FiberError(Cannot resume a fiber that is not suspended)
cancelled: Async\AsyncCancellation(Coroutine cancelled)
terminated: true
moved: "finished elsewhere"
closed at the end
