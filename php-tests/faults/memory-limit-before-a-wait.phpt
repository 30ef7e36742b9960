--TEST--
A call that reaches memory_limit and then waits still ends the script
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs the memory manager'); ?>
--FILE--
<?php
require __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    register_shutdown_function(fn() => print("shutdown\n"));
    $all = [...array_fill(0, 60_000, Async\Future::completed(1)), spawn(delay(...), 50)];
    suspend();
    for ($ballast = []; memory_get_usage() < 7_500_000; $ballast[] = str_repeat('x', 30_000));
    echo "waiting\n";
    Async\await_all($all, timeout(10));
    echo "went on\n";
    PHP, ['memory_limit' => '8M']);
?>
--EXPECTF--
waiting
Fatal error: Allowed memory size of 8388608 bytes exhausted %s
shutdown
status 255
