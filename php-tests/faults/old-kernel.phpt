--TEST--
Where each guard costs a mapping, the limit is a catchable error that names the sysctl, and PHP has room to go on
--SKIPIF--
<?php
if (getenv('USE_ZEND_ALLOC') === '0') die('skip too many mappings for valgrind');
if (file_get_contents('/proc/sys/vm/max_map_count') > 300000) die('skip the limit is too far away');
?>
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';
require_once __DIR__ . '/../support/files.inc';

putenv('LD_PRELOAD=' . compile_library(__DIR__ . '/old_kernel.c'));
run_php(<<<'PHP'
    $all = [];
    do {
        $all[] = $last = spawn(delay(...), 60000);
        suspend();
    } while (!$last->isCompleted());
    attempt('last', fn() => await($last));
    show('many ran', count($all) > 0.45 * (int) file_get_contents('/proc/sys/vm/max_map_count'));
    $fibers = array_map(fn() => [$fiber = new Fiber(Fiber::suspend(...)), $fiber->start()], range(1, 1000));
    show('room', count($fibers), strlen(str_repeat('x', 10 << 20)), gethostbyname('localhost'));
    array_map(fn($coroutine) => $coroutine->cancel(), $all);
    suspend();
    show('afterwards', await(spawn(fn() => delay(1) ?? 'works')));
    PHP, ['memory_limit' => '1G']);
?>
--EXPECTF--
last: Async\AsyncException(%svm.max_map_count%s)
many ran: true
room: 1000 10485760 "127.0.0.1"
afterwards: "works"
status 0
