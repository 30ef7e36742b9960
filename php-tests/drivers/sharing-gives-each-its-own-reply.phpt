--TEST--
Fifty coroutines share one connection, and every reply goes to its caller
--FILE--
<?php
require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';

each_driver('every reply goes to its caller', function ($driver) {
    $handle = $driver->connect("$driver->server direct");
    $rounds = SLOWDOWN === 1 && ($driver->sql || $driver->server === 'redis') ? 100 : 3;
    $ask = fn($caller) => Async\spawn(function () use ($driver, $handle, $caller, $rounds) {
        for ($round = 0; $round < $rounds; $round++) {
            same("key{$caller}_$round", $driver->echo($handle, "key{$caller}_$round"));
        }
    });
    await_each(array_map($ask, range(1, 50)));
}, fn($driver) => $driver->hasWholeCalls);
?>
--EXPECT--
every reply goes to its caller
