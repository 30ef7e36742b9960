--TEST--
Sets after a burst, sets with many readers, pools of nested arrays and failing pool destructors take linear time
--DESCRIPTION--
At these sizes, quadratic time is far beyond the time limit.
--INI--
memory_limit=1G
max_execution_time=20
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip too slow under valgrind'); ?>
--FILE--
<?php
use Async\{Pool, TaskSet};

require __DIR__ . '/../support/report.inc';

for ($set = new TaskSet(), $one = fn() => 1, $i = 0; $i < 270_000; $i++) {
    $set->spawn($one);
}
for ($sum = 0; count($set) > 0; $sum += $set->joinNext()->await());
for ($i = 0; $i < 200_000; $i++) {
    $set->spawn($one);
    $sum += $set->joinNext()->await();
}
show('after a burst', $sum);

$set = new TaskSet();
$readers = array_map(fn() => Async\spawn(iterator_count(...), $set), range(1, 25_000));
for ($i = 0; $i < 50_000; $i++) {
    $set->spawn($one);
    Async\suspend();
}
$set->close();
show('many readers', array_sum(Async\await_all_or_fail($readers)));

$made = 0;
$pool = new Pool(function () use (&$made) { return ['link' => ['id' => $made++]]; }, fn() => throw new Exception('stuck'), max: 100_000);
array_map($pool->release(...), array_map(fn() => $pool->acquire(), range(1, 100_000)));
try {
    $pool->close();
} catch (Async\CompositeException $errors) {
    show('every error', count($errors->getExceptions()));
}
?>
--EXPECT--
after a burst: 470000
many readers: 50000
every error: 100000
