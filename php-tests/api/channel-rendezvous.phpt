--TEST--
Without a buffer, a send ends when its value is taken, and a failed one takes the value back
--FILE--
<?php
use Async\Channel;
use function Async\{await, await_all_or_fail, spawn, suspend, timeout};

require_once __DIR__ . '/helpers.inc';

$channel = new Channel();
$sender = spawn(fn() => $channel->send('a'));
turns();
show('waits', $sender->isCompleted(), $channel->recv(), await($sender));

$receivers = array_map(fn() => spawn(fn() => $channel->recv()), range(1, 3));
suspend();
array_map($channel->send(...), [1, 2, 3]);
show('in order of arrival', await_all_or_fail($receivers));

attempt('token', fn() => $channel->send('timed out', timeout(1)));
$sender = spawn(fn() => attempt('cancelled', fn() => $channel->send('cancelled')));
suspend();
$sender->cancel();
await($sender);
show('left', drain($channel));

$sender = spawn(function () use ($channel) {
    attempt('cancelled too late', fn() => $channel->send('taken'));
    attempt('its next wait', suspend(...));
});
suspend();
$sender->cancel();
show('received', $channel->recv());
await($sender);

$sender = spawn(fn() => attempt('closed', fn() => $channel->send('unwanted')));
suspend();
$channel->close();
await($sender);
show('left', drain($channel));
?>
--EXPECT--
waits: false "a" null
in order of arrival: [1,2,3]
token: Async\OperationCanceledException(Operation has been cancelled)
cancelled: Async\AsyncCancellation(Coroutine cancelled)
left: []
received: "taken"
cancelled too late: null
its next wait: Async\AsyncCancellation(Coroutine cancelled)
closed: Async\ChannelException(Channel is closed)
left: []
