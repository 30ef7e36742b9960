--TEST--
A destructor may wait for other coroutines, which meanwhile use Fibers and the collector
--FILE--
<?php
use function Async\{await, coroutine_context, delay, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/stand_ins.inc';

function waiting($name)
{
    return new OnDestruct(fn() => show($name, await(spawn(function () {
        gc_collect_cycles();
        $fiber = new Fiber(fn() => Fiber::suspend('waited'));
        return $fiber->start();
    }))));
}

waiting('main');
await(spawn(function () { waiting('coroutine'); }));
await(spawn(fn() => 1, waiting('argument')));
spawn(fn() => waiting('unread result'));
delay(20);
spawn(function () { coroutine_context()->set('key', waiting('context value')); });
delay(20);
$global = waiting('shutdown');
?>
--EXPECT--
main: "waited"
coroutine: "waited"
argument: "waited"
unread result: "waited"
context value: "waited"
shutdown: "waited"
