--TEST--
A channel that nobody holds is freed although a callback waits for its next value
--FILE--
<?php
use Async\Channel;

require_once __DIR__ . '/helpers.inc';

$channel = new Channel();
$weak = WeakReference::create($channel);
$weakFuture = WeakReference::create($channel->recvAsync()->map(fn($value) => $value)->ignore());
unset($channel);
gc_collect_cycles();
turns();
gc_collect_cycles();
show('channel and future', $weak->get(), $weakFuture->get());
?>
--EXPECT--
channel and future: null null
