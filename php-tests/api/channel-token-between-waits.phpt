--TEST--
A token that settles just as a rendezvous sender gets its turn still ends the send
--FILE--
<?php
use Async\{Channel, Future, FutureState};
use function Async\{spawn, suspend};

require_once __DIR__ . '/helpers.inc';

$channel = new Channel();
$channel->sendAsync('first');
$token = new Future($state = new FutureState());
$sender = spawn(fn() => attempt('send', fn() => $channel->send('second', $token)));
suspend();
$channel->recv();
$state->complete(null);
turns();
show('ended', $sender->isCompleted(), drain($channel));
?>
--EXPECT--
send: Async\OperationCanceledException(Operation has been cancelled)
ended: true []
