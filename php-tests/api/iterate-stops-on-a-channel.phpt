--TEST--
Returning false ends iterate() although another worker is waiting for the next item
--FILE--
<?php
use Async\Channel;
use function Async\{iterate, spawn};

require_once __DIR__ . '/helpers.inc';

$channel = new Channel(1);
$channel->send('stop');
$iteration = spawn(iterate(...), $channel, fn($item) => after(5, print("item $item\n")) && $item !== 'stop');
turns(30);
show('ended', $iteration->isCompleted());
$channel->send('for somebody else');
turns(30);
show('left', drain($channel));
$channel->close();
?>
--EXPECT--
item stop
ended: true
left: ["for somebody else"]
