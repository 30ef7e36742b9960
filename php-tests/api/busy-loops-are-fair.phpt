--TEST--
Loops that never have to wait do not hold up a timer
--FILE--
<?php
use Async\{Channel, Future, Pool, TaskSet};
use function Async\{await, await_all, delay, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

[$ping, $pong, $buffered, $pool, $set] = [new Channel(), new Channel(), new Channel(1), new Pool(counter()), new TaskSet()];
$echo = spawn(function () use ($ping, $pong) {
    foreach ($ping as $value) {
        $pong->send($value);
    }
});
$done = Future::completed();
$steps = [
    'ping-pong' => fn() => [$ping->send(1), $pong->recv()],
    'buffer' => fn() => [$buffered->send(1), $buffered->recv()],
    'pool' => fn() => $pool->release($pool->acquire()),
    'future' => fn() => $done->await(),
    'combinator' => fn() => await_all([$done]),
    'task set' => fn() => [$set->spawn(fn() => 1), $set->joinNext()->await()],
];
foreach ($steps as $label => $step) {
    $timer = spawn(delay(...), 2);
    suspend();
    for ($end = hrtime(true) + 2e9; !$timer->isCompleted() && hrtime(true) < $end;) {
        $step();
    }
    show($label, $timer->isCompleted());
    await($timer);
}
$ping->close();
?>
--EXPECT--
ping-pong: true
buffer: true
pool: true
future: true
combinator: true
task set: true
