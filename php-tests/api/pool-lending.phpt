--TEST--
A pool makes resources on demand up to its limit, lends the oldest first, and destroys each once
--FILE--
<?php
use Async\Pool;
use function Async\spawn;

require_once __DIR__ . '/helpers.inc';

$pool = new Pool(counter(), destructor: fn($resource) => print("destroyed $resource\n"), min: 2, max: 3);
$counts = fn() => [count($pool), $pool->idleCount(), $pool->activeCount()];
show('new', $counts());
show('lent', $pool->acquire(), $pool->tryAcquire(), $pool->acquire(), $pool->tryAcquire(), $counts());
attempt('timeout', fn() => $pool->acquire(1));
$pool->release(3);
$pool->release(1);
show('oldest', $pool->acquire(), $counts());
$pool->close();
$pool->close();
$pool->release(2);
$pool->release(3);
show('closed', $pool->isClosed(), $pool->tryAcquire(), $counts());

$pool = new Pool(counter(), max: 1);
$pool->acquire();
spawn(fn() => $pool->close());
attempt('waiter', $pool->acquire(...));
new Pool(fn() => 'with its pool', fn($resource) => print("destroyed $resource\n"), min: 1);
echo "end\n";
?>
--EXPECTF--
new: [2,2,0]
lent: 1 2 3 null [3,0,3]
timeout: Async\TimeoutException(%s)
oldest: 3 [3,1,2]
destroyed 1
destroyed 2
destroyed 3
closed: true null [0,0,0]
waiter: Async\PoolException(Pool is closed)
destroyed with its pool
end
