--TEST--
Slow calls and slow connections of every driver overlap, beside a ticker and without using the processor
--FILE--
<?php
use function Async\{delay, spawn};

require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';

each_driver('ten slow calls take about as long as one', function ($driver) {
    $handles = array_map(fn() => $driver->connect(), range(0, 9));
    $texts = array_map(fn($n) => slow(200, "text$n"), range(0, 9));
    $ticks = 0;
    spawn(function () use (&$ticks) {
        for (; ; $ticks++) {
            delay(10);
        }
    });
    [$took, $used] = measure(fn() => same($texts, await_each(
        array_map(fn($handle, $text) => start(fn() => $driver->echo($handle, $text)), $handles, $texts),
    )));
    check($took < slowed(1000), 'overlap', $took);
    check($ticks >= 5, 'ticks', $ticks);
    check($used < slowed(100), 'an idle wait', $used);
});

each_driver('ten slow connections take about as long as one', function ($driver) {
    $connect = fn() => start(fn() => $driver->echo($driver->connect("$driver->server late"), 'hello'));
    [$took] = measure(fn() => same(array_fill(0, 10, 'hello'), await_each(array_map($connect, range(0, 9)))));
    check($took < slowed(1500), 'overlap', $took);
});
?>
--EXPECT--
ten slow calls take about as long as one
ten slow connections take about as long as one
