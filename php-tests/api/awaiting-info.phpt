--TEST--
getAwaitingInfo() names the object behind a wait on each class
--FILE--
<?php
use Async\{Channel, FileSystemWatcher, Future, FutureState, Pool, TaskGroup};
use function Async\{await_all, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

[$channel, $future, $pool, $group] = [new Channel(), new Future($state = new FutureState()), new Pool(counter(), max: 1), new TaskGroup()];
$watcher = new FileSystemWatcher(scratch_folder());
$pool->acquire();
$waits = [
    [$channel, $channel->recv(...)],
    [$channel, fn() => $channel->send(1)],
    [$future, $future->await(...)],
    [$future, fn() => await_all([$future])],
    [$pool, $pool->acquire(...)],
    [$group, fn() => [...$group]],
    [$watcher, fn() => [...$watcher]],
];
foreach ($waits as [$target, $wait]) {
    $waiter = spawn($wait);
    suspend();
    [$info] = $waiter->getAwaitingInfo();
    $waiter->cancel();
    suspend();
    show($info['kind'], $info['target'] === $target, $waiter->isCancelled());
}
?>
--EXPECT--
channel: true true
channel: true true
future: true true
future: true true
pool: true true
taskgroup: true true
filesystemwatcher: true true
