--TEST--
When stacks would exceed memory_limit, the error is catchable and names it
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs the memory manager'); ?>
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
    show('many ran', count($all) > 500);
    array_map(fn($coroutine) => $coroutine->cancel(), $all);
    suspend();
    show('afterwards', await(spawn(fn() => delay(1) ?? 'works')));
    PHP, ['memory_limit' => '16M']);
?>
--EXPECTF--
last: Async\AsyncException(%smemory_limit%S)
many ran: true
afterwards: "works"
status 0
