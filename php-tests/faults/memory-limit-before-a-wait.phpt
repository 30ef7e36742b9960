--TEST--
A call that reaches memory_limit and then waits, or makes a call of its own, still ends the script
--EXTENSIONS--
pdo_sqlite
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs the memory manager'); ?>
--FILE--
<?php
require __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    register_shutdown_function(fn() => print("shutdown\n"));
    $all = [...array_fill(0, 60_000, Async\Future::completed(1)), spawn(delay(...), 5000)];
    suspend();
    for ($ballast = []; memory_get_usage() < 7_500_000; $ballast[] = str_repeat('x', 30_000));
    echo "waiting\n";
    Async\await_all($all, timeout(1000));
    echo "went on\n";
    PHP, ['memory_limit' => '8M']);

// The runtime puts the main script's large error text aside, with a call of its own.
run_php(<<<'PHP'
    $pdo = new PDO('sqlite::memory:', options: [PDO::ATTR_ERRMODE => PDO::ERRMODE_SILENT]);
    $other = spawn(fn() => [str_repeat('x', 56 << 20), print("querying\n"), $pdo->exec('SELECT 1'), print("went on\n")]);
    $pdo->exec('SELECT * FROM ' . str_repeat('x', 3 << 20));
    await($other);
    PHP, ['memory_limit' => '64M']);
?>
--EXPECTF--
waiting
Fatal error: Allowed memory size of 8388608 bytes exhausted %s
shutdown
status 255
querying
Fatal error: Allowed memory size of 67108864 bytes exhausted %s
status 255
