--TEST--
asHiPriority() moves a coroutine ahead without starving the rest
--FILE--
<?php
use function Async\{await, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

spawn(fn() => print "normal\n");
$urgent = spawn(fn() => print "urgent\n");
show('returns itself', $urgent->asHiPriority() === $urgent);
delay(1);

$stop = false;
$spin = function () use (&$stop) {
    while (!$stop) {
        suspend();
    }
};
spawn($spin)->asHiPriority();
spawn($spin)->asHiPriority();
await(spawn(function () use (&$stop) {
    for ($i = 0; $i < 100; $i++) {
        suspend();
    }
    delay(1);
    $stop = true;
}));
echo "not starved\n";

$done = false;
$breed = function () use (&$breed, &$done) {
    $done || spawn($breed)->asHiPriority();
};
$breed();
suspend();
$done = true;
echo "not starved by a chain of new ones\n";
?>
--EXPECT--
returns itself: true
urgent
normal
not starved
not starved by a chain of new ones
