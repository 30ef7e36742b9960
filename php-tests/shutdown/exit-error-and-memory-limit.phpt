--TEST--
exit(), an uncaught error and memory_limit in one coroutine end the script while others wait
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs the memory manager'); ?>
--FILE--
<?php
use function Async\{delay, spawn};

require_once __DIR__ . '/../support/child.inc';

$others = <<<'PHP'
    register_shutdown_function(fn() => print "shutdown function\n");
    [$a, $b] = socket_pair();
    spawn(function () { try { delay(60000); } finally { echo "sleeper's finally\n"; } });
    spawn(function () use ($a) { try { fread($a, 1); } finally { delay(1); echo "reader's finally\n"; } });
    PHP;
$main = 'try { delay(60000); } finally { echo "main\'s finally\n"; }';
foreach (['exit(3);', 'throw new Exception("boom");', 'for ($all = [];;) $all[] = str_repeat("x", 100000);'] as $end) {
    run_php("$others spawn(function () { $end }); $main", ['memory_limit' => '16M']);
}
?>
--EXPECTF--
main's finally
sleeper's finally
reader's finally
shutdown function
status 3
main's finally
sleeper's finally
reader's finally
Fatal error: Uncaught Exception: boom
shutdown function
status 255
Fatal error: Allowed memory size of 16777216 bytes exhausted%s
shutdown function
status 255
