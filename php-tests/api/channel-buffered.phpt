--TEST--
A buffered channel keeps order, holds senders back when full, and can be emptied after close()
--FILE--
<?php
use Async\Channel;
use function Async\{await_all, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

$channel = new Channel(2);
$state = fn() => [count($channel), $channel->isEmpty(), $channel->isFull(), $channel->isClosed()];
show('new', $channel->capacity(), $state());
show('sendAsync', $channel->sendAsync('a'), $channel->sendAsync(null), $channel->sendAsync('refused'), $state());
foreach (['c', 'd'] as $value) {
    spawn(fn() => attempt("send $value", fn() => $channel->send($value)));
}
suspend();
show('recv', $channel->recv(), $channel->sendAsync('barging'));
suspend();
$channel->close();
show('closed', await_all([$channel]), $state());
suspend();
foreach ($channel as $key => $value) {
    show('item', $key, $value);
}
attempt('recv', fn() => $channel->recv());
?>
--EXPECT--
new: 2 [0,true,false,false]
sendAsync: true true false [2,false,true,false]
recv: "a" false
send c: null
closed: [[null],[]] [2,false,true,true]
send d: Async\ChannelException(Channel is closed)
item: null null
item: null "c"
recv: Async\ChannelException(Channel is closed)
