--TEST--
Waits that began during a burst still end when the scheduler's tables have shrunk after it
--INI--
memory_limit=-1
--FILE--
<?php
use function Async\{await_all_or_fail, delay, spawn};

$channel = new Async\Channel();
$survivors = [];
for ($i = 0; $i < 40_000; $i++) {
    spawn(fn() => null);
    if ($i % 5000 === 0 && $i < 20_000) {
        $survivors[] = spawn(fn() => $channel->recv());
        $survivors[] = spawn(fn() => delay(1500) ?? 'timer');
    }
}
delay(1200);
$later = array_map(fn($n) => spawn(fn() => $n), range(1, 50_000));
array_map($channel->send(...), ['a', 'b', 'c', 'd']);
echo implode(' ', await_all_or_fail($survivors)), ' ', array_sum(await_all_or_fail($later)), "\n";
?>
--EXPECT--
a timer b timer c timer d timer 1250025000
