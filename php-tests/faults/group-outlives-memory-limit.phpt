--TEST--
A task group still works in a shutdown function after memory ran out inside one of its calls
--INI--
memory_limit=32M
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs the memory manager'); ?>
--FILE--
<?php
$group = new Async\TaskGroup();
array_map(fn() => $group->spawn(fn() => 1), range(1, 20_000));
$group->all()->await();
register_shutdown_function(function () use ($group) {
    ini_set('memory_limit', '200M');
    $group->spawn(fn() => null);
    echo count($group), " tasks\n";
});
for ($all = []; true; $all[] = $group->getResults());
?>
--EXPECTF--
Fatal error: Allowed memory size of 33554432 bytes exhausted %s
20001 tasks
