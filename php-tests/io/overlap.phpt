--TEST--
Ten slow calls take about as long as one, and a ticker keeps running
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/calls.inc';

check_each_call(function ($prepare) {
    $ticks = 0;
    $ticker = spawn(function () use (&$ticks) {
        for (; true; $ticks++) {
            delay(5);
        }
    });
    $start = now_ms();
    $run = function () use ($prepare, &$ticks) {
        $call = $prepare(SLOW);
        $ticks_before = $ticks;
        return [outcome($call->run), $call->result, $ticks - $ticks_before];
    };
    $runs = array_map(await(...), array_map(fn() => spawn($run), range(1, 10)));
    $ticker->cancel();

    foreach ($runs as [$outcome, $expected]) {
        if ($outcome !== $expected) {
            yield 'gave ' . describe($outcome);
        }
    }
    // One after the other they would need ten times SLOW.
    if (($span = now_ms() - $start) < SLOW || $span > 8 * SLOW) {
        yield 'took ' . round($span) . ' ms';
    }
    if (count(array_filter(array_column($runs, 2), fn($seen) => $seen >= 3)) < 5) {
        yield 'stopped the ticker';
    }
});
?>
--EXPECTF--
4%d calls
