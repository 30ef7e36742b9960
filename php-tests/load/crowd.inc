<?php

require_once __DIR__ . '/../support/resources.inc';

/** Returns the bytes that each of so many waiting coroutines takes, the bytes that are left, and the seconds until then. */
function measure_crowd($count)
{
    [$before, $waiting, $gate] = [footprint(), 0, new Async\FutureState()];
    $opened = new Async\Future($gate);
    $wait = function () use (&$waiting, $opened) {
        $waiting++;
        $opened->await();
        $waiting--;
    };
    for ($i = 0; $i < $count; $i++) {
        Async\spawn($wait);
    }
    Async\suspend();
    $waiting === $count or throw new Exception("only $waiting wait");
    $each = intdiv(footprint() - $before, $count);
    $gate->complete(null);
    Async\delay(1);
    $waiting === 0 or throw new Exception("$waiting still wait");
    $end = microtime(true);
    do {
        Async\delay(3000);
    } while (Async\runtime_stats()['fibers_total'] > 1024 && microtime(true) < $end + 30);
    return [$each, footprint() - $before, round(microtime(true) - $end)];
}
