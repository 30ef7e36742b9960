--TEST--
Native stacks are held to memory_limit: pages that are no longer used go back, and too many live ones are fatal
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip measures memory'); ?>
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

$prelude = <<<'PHP'
    function peak() { return sscanf(strstr(file_get_contents('/proc/self/status'), 'VmHWM'), 'VmHWM: %d')[0] >> 10; }
    function down($n, $then) { return $n ? 1 + array_map('down', [$n - 1], [$then])[0] : $then(); }
    function nest($depth, $inner) { for (; $depth--; $inner = [$inner]); return $inner; }
    function crowd($task) { return array_sum(Async\await_all_or_fail(array_map(fn() => spawn($task), range(1, 1000)))); }
    $before = peak();
    register_shutdown_function(fn() => show('bounded', peak() - $before < 200 ?: peak() - $before));
    PHP;

echo "-- were deep\n";
run_php($prelude . <<<'PHP'
    $deep = nest(1000, 1);
    $wait = fn() => delay(1) ?? strlen(serialize($deep)) * (int) delay(1);
    show('levels', crowd(fn() => down(10, $wait)));
    PHP, ['memory_limit' => '32M']);

echo "-- beside one that waits in a Fiber\n";
run_php($prelude . <<<'PHP'
    [$deep, $gate] = [nest(1000, 1), new Async\Channel()];
    $inFiber = spawn('down', 500, fn() => [$fiber = new Fiber('down'), $fiber->start(200, $gate->recv(...)), $fiber->getReturn()][2]);
    crowd(fn() => strlen(serialize($deep)) + (int) delay(1));
    $gate->send(0);
    show('levels', await($inFiber));
    PHP, ['memory_limit' => '32M']);

echo "-- stay deep\n";
run_php($prelude . <<<'PHP'
    class Waits { function __serialize() { return [delay(60000)]; } }
    crowd(fn() => serialize(nest(1000, new Waits())));
    PHP, ['memory_limit' => '64M']);
?>
--EXPECTF--
-- were deep
levels: 10000
bounded: true
status 0
-- beside one that waits in a Fiber
levels: 700
bounded: true
status 0
-- stay deep
Fatal error: Allowed memory size of 67108864 bytes exhausted (coroutine stacks hold %d bytes)
bounded: true
status 255
