--TEST--
16 borrowers share five resources in order of arrival, also when one is cancelled after its wake-up
--FILE--
<?php
use Async\Pool;
use function Async\{await_all, delay, spawn};

require_once __DIR__ . '/helpers.inc';

$pool = new Pool(counter(), max: 5);
[$asking, $shares, $workers, $faults, $victim] = [[], array_fill(0, 16, 0), [], [], null];
// The latest request of each worker that is parked in the pool's line.
$line = function () use (&$asking, &$workers) {
    return array_filter($asking, fn($id) => !$workers[$id]->isQueued() && !$workers[$id]->isRunning(), ARRAY_FILTER_USE_KEY);
};
$borrow = function ($id) use ($pool, $line, &$asking, &$shares, &$workers, &$faults, &$victim) {
    while (array_sum($shares) < 150) {
        [$ahead, $asking[$id]] = [$line(), $shares[$id]];
        $resource = $pool->acquire();
        unset($asking[$id]);
        if (array_intersect_assoc($ahead, $line())) {
            $faults[] = "$id jumped the line";
        }
        $shares[$id]++;
        delay(5);
        $before = $line();
        $pool->release($resource);
        $woken = array_diff_key($before, $line());
        if ($before && count($woken) !== 1) {
            $faults[] = 'idle while others wait';
        }
        if ($victim === null && array_sum($shares) >= 40) {
            $victim = array_key_first($woken);
            unset($asking[$victim]);
            $workers[$victim]->cancel();
        }
    }
};
$workers = array_map(fn($id) => spawn($borrow, $id), range(0, 15));
[, $errors] = await_all($workers);
unset($shares[$victim]);
show('faults', $faults);
show('even shares', max($shares) - min($shares) <= 2);
show('only the victim failed', array_keys($errors) === [$victim]);
show('all came back', $pool->idleCount(), count($pool), array_map(fn() => $pool->tryAcquire() !== null, range(1, 5)));
?>
--EXPECT--
faults: []
even shares: true
only the victim failed: true
all came back: 5 5 [true,true,true,true,true]
