--TEST--
16 borrowers share five resources in order of arrival, also when one is cancelled after its wake-up
--FILE--
<?php
use Async\Pool;
use function Async\{await_all, delay, spawn};

require_once __DIR__ . '/helpers.inc';

$pool = new Pool(counter(), max: 5);
[$line, $shares, $workers, $faults, $victim] = [[], array_fill(0, 16, 0), [], [], null];
$borrow = function ($id) use ($pool, &$line, &$shares, &$workers, &$faults, &$victim) {
    while (array_sum($shares) < 150) {
        $line[$id] = $id;
        $resource = $pool->acquire();
        if (array_key_first($line) !== $id) {
            $faults[] = "$id jumped the line";
        }
        unset($line[$id]);
        $shares[$id]++;
        delay(5);
        $pool->release($resource);
        $woken = count(array_filter($line, fn($id) => $workers[$id]->isQueued()));
        $passingOn = (int) ($victim !== null && !$workers[$victim]->isCompleted());
        if ($woken < count($line) && $pool->idleCount() > $woken + $passingOn) {
            $faults[] = 'idle while others wait';
        }
        if ($victim === null && array_sum($shares) >= 40) {
            $victim = array_key_first($line);
            unset($line[$victim]);
            show('the victim has been woken', $workers[$victim]->isQueued());
            $workers[$victim]->cancel();
        }
    }
};
$workers = array_map(fn($id) => spawn($borrow, $id), range(0, 15));
[, $errors] = await_all($workers);
unset($shares[$victim]);
show('faults', $faults);
show('even shares', max($shares) - min($shares) <= 1);
show('only the victim failed', array_keys($errors) === [$victim]);
show('all came back', $pool->idleCount(), count($pool));
?>
--EXPECT--
the victim has been woken: true
faults: []
even shares: true
only the victim failed: true
all came back: 5 5
