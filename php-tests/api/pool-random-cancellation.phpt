--TEST--
Under random cancellation and failing hooks, no resource is lost, shared, or destroyed twice
--FILE--
<?php
use Async\{AsyncCancellation, Pool, PoolException, ServiceUnavailableException};
use function Async\{await_all_or_fail, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

function round_with($seed)
{
    $random = new Random\Randomizer(new Random\Engine\Mt19937($seed));
    $pick = fn($items) => $items[$random->getInt(0, count($items) - 1)];
    $expect = fn($holds, $what) => $holds || print("seed $seed: $what\n");
    [$alive, $inUse, $made, $loans, $stopped, $max] = [[], [], 0, 0, false, $pick([1, 2, 4])];
    $check = fn() => after($pick([0, 0, 1, 2]), $pick([true, true, true, false]));
    $pool = new Pool(
        factory: function () use ($pick, $expect, $max, &$alive, &$made) {
            after($pick([0, 1, 2]), $pick([null, null, null, new DomainException()]));
            $expect(count($alive) < $max, 'over the limit');
            return $alive[++$made] = $made;
        },
        destructor: function ($resource) use ($pick, $expect, &$alive, &$inUse) {
            $expect(isset($alive[$resource]) && !isset($inUse[$resource]), 'destroyed twice or in use');
            unset($alive[$resource]);
            turns($pick([0, 1]));
        },
        beforeAcquire: $check,
        beforeRelease: $check,
        max: $max,
    );
    $work = function () use ($pool, $pick, $expect, &$alive, &$inUse, &$loans, &$stopped) {
        while (!$stopped) {
            try {
                suspend();
                if ($resource = $pick([true, true, false]) ? $pool->acquire() : $pool->tryAcquire()) {
                    $expect(isset($alive[$resource]) && !isset($inUse[$resource]), 'lent twice or dead');
                    $inUse[$resource] = ++$loans;
                    try {
                        turns($pick([0, 1, 3]));
                    } finally {
                        unset($inUse[$resource]);
                        $pool->release($resource);
                    }
                }
            } catch (AsyncCancellation | DomainException | PoolException | ServiceUnavailableException) {
            }
        }
    };
    $workers = array_map(fn() => spawn($work), range(1, 6));
    suspend();
    for ($i = 0; $i < 60; $i++) {
        $pick($workers)->cancel();
        $random->getInt(0, 9) ? $pool->activate() : $pool->deactivate();
        turns($pick([0, 1, 2, 3]));
    }
    $pool->activate();
    $stopped = true;
    $seed % 2 || $pool->close();
    await_all_or_fail($workers);
    $expect(count($pool) === count($alive) && $pool->activeCount() === 0, 'wrong counts');
    for ($held = []; !$pool->isClosed() && count($held) < $max;) {
        try {
            $held[] = $pool->acquire(5000);
        } catch (DomainException) {
        }
    }
    $expect($pool->tryAcquire() === null, 'a place too many');
    $pool->close();
    array_map($pool->release(...), $held);
    $expect($alive === [], 'never destroyed');
    return $loans;
}

show('loans made', array_sum(array_map(round_with(...), range(1, 100))) > 1000);
?>
--EXPECT--
loans made: true
