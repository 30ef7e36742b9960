--TEST--
The objects cannot be forged, cloned, serialized, given properties or constructed twice
--FILE--
<?php
use Async\{Channel, CpuSnapshot, FileSystemWatcher, Future, FutureState, Pool, TaskGroup, TaskSet};

require_once __DIR__ . '/helpers.inc';

$state = new FutureState();
$objects = [
    [new Channel(), []],
    [(new Future($state))->ignore(), [$state]],
    [new Pool(counter()), [counter()]],
    [new TaskGroup(), []],
    [new TaskSet(), []],
    [new FileSystemWatcher(__DIR__), [__DIR__]],
    [$state, null],
    [CpuSnapshot::now(), null],
];
foreach ($objects as [$object, $arguments]) {
    $class = $object::class;
    $actions = [
        'reflection' => fn() => (new ReflectionClass($class))->newInstanceWithoutConstructor(),
        'clone' => fn() => clone $object,
        'serialize' => fn() => serialize($object),
        'unserialize' => fn() => unserialize(sprintf('O:%d:"%s":0:{}', strlen($class), $class)),
        'property' => fn() => $object->extra = 1,
        'inspect' => fn() => [print_r($object, true), var_export($object, true), json_encode($object), (array) $object],
    ] + ($arguments === null ? [] : ['construct' => fn() => $object->__construct(...$arguments)]);
    echo "$class allows:";
    foreach ($actions as $name => $action) {
        try {
            $action();
            echo " $name";
        } catch (Error | Exception) {
        }
    }
    echo "\n";
}
attempt('new', fn() => new CpuSnapshot());
?>
--EXPECTF--
Async\Channel allows: inspect
Async\Future allows: inspect
Async\Pool allows: inspect
Async\TaskGroup allows: inspect
Async\TaskSet allows: inspect
Async\FileSystemWatcher allows: inspect
Async\FutureState allows: inspect
Async\CpuSnapshot allows: inspect
new: Error(%s)
