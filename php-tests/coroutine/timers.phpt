--TEST--
Timers never fire early, fire in deadline order, and survive huge values
--FILE--
<?php
use function Async\{await, delay, get_coroutines, graceful_shutdown, spawn, timeout};

require_once __DIR__ . '/../support/report.inc';

$early = 0;
$all = [];
foreach (range(1, 200) as $n) {
    $all[] = spawn(function () use ($n, &$early) {
        $ms = $n % 7 + 1;
        $start = hrtime(true);
        $n % 2 ? delay($ms) : Async\sleep($ms);
        $early += hrtime(true) - $start < $ms * 1e6;
    });
}
array_map(await(...), $all);
show('early', $early);

$all = array_map(fn($ms) => spawn(function () use ($ms) {
    delay($ms);
    echo "$ms\n";
}), [200, 1, 100]);
array_map(await(...), $all);

$forever = spawn(fn() => await(spawn(delay(...), PHP_INT_MAX), timeout(PHP_INT_MAX)));
delay(5);
show('still waiting', count(get_coroutines()) - 1);
graceful_shutdown();
?>
--EXPECT--
early: 0
1
100
200
still waiting: 2
