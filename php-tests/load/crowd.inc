<?php

require_once __DIR__ . '/../support/resources.inc';

/** Returns the bytes that each of so many waiting coroutines takes, and the bytes that are left some time after. */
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
    Async\delay(3000);
    return [$each, footprint() - $before];
}
