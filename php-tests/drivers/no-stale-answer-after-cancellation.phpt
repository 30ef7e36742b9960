--TEST--
After a call is cancelled, the next caller on that connection gets its own answer or an error
--FILE--
<?php
use function Async\{await, delay};

require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';

each_driver('a caller that comes before the late reply, and one that comes after it', function ($driver) {
    $handle = $driver->connect();
    cancel_while_waiting(fn() => $driver->echo($handle, slow(200, 'stale')), 20);
    check_own_answer(await(start(fn() => @$driver->echo($handle, 'early'))), 'early');
    delay(slowed(200));
    check_own_answer(await(start(fn() => @$driver->echo($handle, 'late'))), 'late');
});

each_driver('a caller that was already in line', function ($driver) {
    $handle = $driver->connect();
    $next = start(function () use ($driver, $handle) {
        delay(slowed(10));
        return @$driver->echo($handle, 'next');
    });
    cancel_while_waiting(fn() => $driver->echo($handle, slow(200, 'stale')), 20);
    check_own_answer(await($next), 'next');
}, fn($driver) => $driver->hasWholeCalls);
?>
--EXPECT--
a caller that comes before the late reply, and one that comes after it
a caller that was already in line
