--TEST--
Generators may wait, be cancelled, and pass between coroutines
--FILE--
<?php
use function Async\{await, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

function numbers($name)
{
    try {
        for ($n = 1; $n <= 3; $n++) {
            delay(1);
            yield $n;
        }
    } finally {
        suspend();
        echo "$name closed\n";
    }
}
function delegating($name) { yield from numbers($name); }

show('delegated', await(spawn(fn() => [...delegating('a')])));

$shared = numbers('b');
$first = spawn($shared->current(...));
suspend();
attempt('while it waits', $shared->next(...));
show('passed on', await($first), await(spawn(fn() => $shared->next() ?? $shared->current())));
unset($shared);

$cancelled = spawn(fn() => [...delegating('c')]);
suspend();
gc_collect_cycles();
$cancelled->cancel();
attempt('cancelled', fn() => await($cancelled));

$global = numbers('d');
spawn(fn() => show('after main ended', [...$global]));
?>
--EXPECT--
a closed
delegated: [1,2,3]
while it waits: Error(Cannot resume an already running generator)
passed on: 1 2
b closed
c closed
cancelled: Async\AsyncCancellation(Coroutine cancelled)
d closed
after main ended: [1,2,3]
