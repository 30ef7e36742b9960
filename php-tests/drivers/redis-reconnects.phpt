--TEST--
phpredis notices a connection that the server has closed, however soon the next command comes
--EXTENSIONS--
redis
--FILE--
<?php
require __DIR__ . '/drivers.inc';

$other = Async\spawn(Async\delay(...), 60_000);
[$redis, $killer] = [drivers()['Redis']->connect('redis direct'), drivers()['Redis']->connect('redis direct')];
for ($ids = [], $round = 0; $round < 300; $round++) {
    $ids[] = $id = $redis->rawCommand('CLIENT', 'ID');
    $killer->rawCommand('CLIENT', 'KILL', 'ID', $id);
}
show('connections', count(array_unique($ids)));
$other->cancel();
?>
--EXPECT--
connections: 300
