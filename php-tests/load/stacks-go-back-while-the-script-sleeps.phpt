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

ini_set('memory_limit', '32M');
$ballast = str_repeat('x', 16 << 20);
ini_set('fiber.stack_size', '4M');
show('idle ones make room for another size', Async\await(Async\spawn(fn() => 'ran')));
?>
--EXPECT--
idle after each burst: true true
given back: true
and made again: true
idle ones make room for another size: "ran"
