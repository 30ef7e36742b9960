--TEST--
recvAsync() stands in line with other receivers, and a future that is given up takes no value
--FILE--
<?php
use Async\Channel;
use function Async\{await, await_any_or_fail, spawn, suspend, timeout};

require_once __DIR__ . '/helpers.inc';

$channel = new Channel(2);
$first = spawn(fn() => $channel->recv());
suspend();
$second = $channel->recvAsync();
$channel->send(1);
await($first);
$channel->send(2);
show('one line', await($first), $second->await());

$channel->recvAsync()->ignore();
($cancelled = $channel->recvAsync())->cancel();
attempt('timed out', fn() => $channel->recvAsync()->await(timeout(1)));
$channel->send(3);
show('given up', drain($channel));

$other = new Channel(1);
[$channel->send('a'), $channel->send('b'), $other->send('c')];
show('race', await_any_or_fail([$other->recvAsync(), $channel->recvAsync()]));
show('the loser', drain($channel));

$mapped = $channel->recvAsync()->map(strtoupper(...));
$pending = $channel->recvAsync();
$channel->send('x');
$channel->close();
show('mapped', $mapped->await());
attempt('closed', fn() => $pending->await());
?>
--EXPECT--
one line: 1 2
timed out: Async\OperationCanceledException(Operation has been cancelled)
given up: [3]
race: "c"
the loser: ["a","b"]
mapped: "X"
closed: Async\ChannelException(Channel is closed)
