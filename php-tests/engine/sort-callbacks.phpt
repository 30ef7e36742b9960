--TEST--
Sorts whose comparators wait keep their own comparators
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

function waiting($sign) { return function ($a, $b) use ($sign) { suspend(); return $sign * ($a <=> $b); }; }
function sorted($sort, $sign) { $list = [3, 1, 5, 2, 4]; $sort($list, waiting($sign)); return implode($list); }

$all = [
    spawn('sorted', 'usort', 1),
    spawn('sorted', 'usort', -1),
    spawn('sorted', 'uksort', -1),
    spawn(fn() => implode(array_udiff([1, 2, 3, 4], [2, 4], waiting(1)))),
    spawn(fn() => implode(array_uintersect([1, 2, 3, 4], [2, 4], waiting(-1)))),
];
$cancelled = spawn('sorted', 'usort', 1);
suspend();
$cancelled->cancel();
show('results', sorted('uasort', -1), ...array_map(await(...), $all));
?>
--EXPECT--
results: "54321" "12345" "54321" "42513" "13" "24"
