--TEST--
release() refuses what is not on loan, and counts equal scalars
--FILE--
<?php
use Async\{Pool, PoolException};

require_once __DIR__ . '/helpers.inc';

$pool = new Pool(fn() => new stdClass());
$resource = $pool->acquire();
attempt('foreign', fn() => $pool->release(new stdClass()));
attempt('null', fn() => $pool->release(null));
attempt('lent', fn() => $pool->release($resource));
attempt('repeated', fn() => $pool->release($resource));
show('counts', count($pool), $pool->idleCount());

foreach ([1, 'text', 1.5, null, [1, [2]], STDIN] as $value) {
    $pool = new Pool(fn() => $value);
    [$pool->acquire(), $pool->acquire()];
    try {
        for ($released = 0; $released < 5; $released++) {
            $pool->release($value);
        }
    } catch (PoolException) {
    }
    show(get_debug_type($value), $released, $pool->idleCount());
}
$pool = new Pool(fn() => 1);
$pool->acquire();
attempt('only loosely equal', fn() => $pool->release('1'));
?>
--EXPECTF--
foreign: Async\PoolException(%snot on loan%s)
null: Async\PoolException(%snot on loan%s)
lent: null
repeated: Async\PoolException(%snot on loan%s)
counts: 1 1
int: 2 2
string: 2 2
float: 2 2
null: 2 2
array: 2 2
resource (stream): 2 2
only loosely equal: Async\PoolException(%snot on loan%s)
