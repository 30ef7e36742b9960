--TEST--
Each default cancellation has the trace of its own call, and those of one place share its memory
--FILE--
<?php
require __DIR__ . '/../support/report.inc';

function stop($coroutine) { $coroutine->cancel(); }
function one($coroutine) { stop($coroutine); }
function other($coroutine) { stop($coroutine); }

$all = array_map(fn() => Async\spawn(fn() => null), range(0, 999));
foreach (['one', 'one', 'other', 'one'] as $index => $way) {
    $way($all[$index]);
}
one($all[4]);
$before = memory_get_usage();
array_map(one(...), array_slice($all, 5));
show('small', memory_get_usage() - $before < 400 * count($all));

Async\suspend();
foreach (array_slice($all, 0, 5) as $coroutine) {
    $call = $coroutine->getException()->getTrace()[2];
    show($call['function'], $call['line']);
}
?>
--EXPECT--
small: true
one: 10
one: 10
other: 10
one: 10
one: 12
