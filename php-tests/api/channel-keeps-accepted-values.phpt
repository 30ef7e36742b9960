--TEST--
A value that a channel accepted survives close(), a cancelled receiver and a loop that is left
--FILE--
<?php
use Async\{Channel, Future};
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

foreach ([0, 1] as $capacity) {
    $channel = new Channel($capacity);
    [$first, $second] = [spawn(fn() => $channel->recv()), spawn(fn() => $channel->recv())];
    suspend();
    $channel->send('passed on');
    $first->cancel();
    $passed = await($second);

    $only = spawn(fn() => $channel->recv());
    suspend();
    $channel->send('kept');
    $only->cancel();
    $channel->close();
    turns();
    show("capacity $capacity", $passed, drain($channel));
}

$channel = new Channel();
$channel->sendAsync('in the slot');
$channel->close();
show('sendAsync', drain($channel));

$channel = new Channel(3);
array_map($channel->send(...), [1, 2, 3]);
foreach ($channel as $value) {
    break;
}
attempt('settled token', fn() => $channel->recv(Future::completed()));
show('after break', drain($channel));
?>
--EXPECT--
capacity 0: "passed on" ["kept"]
capacity 1: "passed on" ["kept"]
sendAsync: ["in the slot"]
settled token: Async\OperationCanceledException(Operation has been cancelled)
after break: [2,3]
