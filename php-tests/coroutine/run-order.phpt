--TEST--
Coroutines take turns in arrival order, and a settled wait does not yield
--FILE--
<?php
use function Async\{await, delay, spawn, suspend};

foreach (['a' => suspend(...), 'b' => fn() => delay(0), 'c' => fn() => Async\sleep(0)] as $name => $yield) {
    $last = spawn(function () use ($name, $yield) {
        for ($turn = 1; $turn <= 3; $turn++) {
            echo "$name$turn ";
            $yield();
        }
    });
}
echo 'main ';
await($last);
spawn(fn() => print "queued\n");
await($last);
echo 'settled ';
?>
--EXPECT--
main a1 b1 c1 a2 b2 c2 a3 b3 c3 settled queued
