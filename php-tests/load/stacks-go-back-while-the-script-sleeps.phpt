--TEST--
The stacks of a burst are reused by the next, and go back to the system while the script sleeps alone
--FILE--
<?php
require __DIR__ . '/../support/report.inc';

function burst()
{
    Async\await_all_or_fail(array_map(fn() => Async\spawn(Async\suspend(...)), range(1, 6000)));
    return Async\runtime_stats()['fiber_pool_count'];
}

show('idle after each burst', burst() >= 5999, burst() <= 6001);
for ($tries = 0; $tries < 300 && Async\runtime_stats()['fibers_total'] > 1024; $tries++) {
    usleep(100_000);
}
show('given back', Async\runtime_stats()['fibers_total'] <= 1024);
show('and made again', burst() >= 5999);
?>
--EXPECT--
idle after each burst: true true
given back: true
and made again: true
