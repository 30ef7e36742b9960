--TEST--
A channel that nobody holds is freed although a callback waits for its next value
--FILE--
<?php
use Async\Channel;

require_once __DIR__ . '/helpers.inc';

$channel = new Channel();
$weak = WeakReference::create($channel);
$channel->recvAsync()->map(fn($value) => $value)->ignore();
unset($channel);
gc_collect_cycles();
turns();
gc_collect_cycles();
show('channel', $weak->get());
?>
--EXPECT--
channel: null
