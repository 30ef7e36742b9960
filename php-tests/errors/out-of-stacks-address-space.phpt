--TEST--
When stacks exhaust the address space, the error is catchable and names the limit
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip valgrind needs the address space'); ?>
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    $all = [];
    do {
        $all[] = $last = spawn(delay(...), 60000);
        suspend();
    } while (!$last->isCompleted());
    attempt('last', fn() => await($last));
    show('many ran', count($all) > 100);
    array_map(fn($coroutine) => $coroutine->cancel(), $all);
    suspend();
    show('afterwards', await(spawn(fn() => delay(1) ?? 'works')));
    PHP, ['memory_limit' => -1], '-v 1500000');
?>
--EXPECTF--
last: Async\AsyncException(%sulimit -v%s)
many ran: true
afterwards: "works"
status 0
