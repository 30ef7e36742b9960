--TEST--
A channel stays open when the task or the callback that made it has simply ended
--FILE--
<?php
use Async\{Channel, TaskGroup};
use function Async\iterate;

require_once __DIR__ . '/helpers.inc';

$group = new TaskGroup();
$group->spawn(fn() => new Channel());
[$channel] = $group->all()->await();
unset($group);
turns();
show('task group', $channel->isClosed());
iterate([1], function () use (&$channel) {
    $channel = new Channel();
});
show('iterate', $channel->isClosed());
?>
--EXPECT--
task group: false
iterate: false
