--TEST--
Waiting uses no processor time
--FILE--
<?php
use function Async\{delay, spawn};

require __DIR__ . '/calls.inc';

$calls = array_map(fn($prepare) => $prepare(STALLED), slow_calls());
$waiters = array_map(fn($call) => spawn($call->run), $calls);
delay(STALLED / 5);
$before = processor_ms();
delay(STALLED / 5);
$share = (processor_ms() - $before) / (STALLED / 5);

show('no longer waiting', array_keys(array_filter($waiters, fn($waiter) => $waiter->isCompleted())));
show('share of a processor', $share < 0.05 ? 'under 5%' : $share);
array_map(fn($waiter) => $waiter->cancel(), $waiters);
?>
--EXPECT--
no longer waiting: []
share of a processor: "under 5%"
