--TEST--
Xdebug keeps a stack for each coroutine, and covers their lines
--SKIPIF--
<?php require __DIR__ . '/neighbours.inc'; skip_without('xdebug'); ?>
--FILE--
<?php
require __DIR__ . '/neighbours.inc';

echo "-- stacks\n";
in_both_load_orders('xdebug', CROWD . <<<'PHP'
    $ours = fn($calls) => implode(' ', array_intersect(array_column($calls, 'function'), ['even', 'odd', 'crowd']));
    show('Xdebug', array_count_values(crowd(fn() => $ours(xdebug_get_function_stack()))));
    show('PHP', array_count_values(crowd(fn() => $ours(debug_backtrace()))));
    show('main afterwards', xdebug_get_stack_depth());
    PHP, ['xdebug.mode' => 'develop']);

echo "-- errors, Fibers and coroutines that are left\n";
in_both_load_orders('xdebug', CROWD . <<<'PHP'
    // Newer versions keep an exception's stack themselves, and not in a property.
    $stack = fn($e) => $e->xdebug_message ?? implode('(', array_column(xdebug_get_function_stack(['from_exception' => $e]), 'function'));
    $notes = crowd(function () use ($stack) { try { throw new Exception(); } catch (Exception $e) { return preg_match_all('/(even|odd)\(/', $stack($e)); } });
    show('calls in an exception', array_count_values($notes));
    show('Fiber', count(crowd(function () { $fiber = new Fiber(fn() => [delay(1), Fiber::suspend()]); $fiber->start(); $fiber->resume(); })));
    for ($i = 0; $i < 1000; $i++) spawn(fn() => delay(60_000));
    await(spawn(fn() => exit(3)));
    PHP, ['xdebug.mode' => 'develop']);

echo "-- coverage\n";
in_both_load_orders('xdebug', CROWD . <<<'PHP'

    function work() {
        $a = delay(1);
        if ($a) {
            echo 'never';
        }
        return 1;
    }
    foreach ([0, XDEBUG_CC_UNUSED | XDEBUG_CC_DEAD_CODE] as $flags) {
        xdebug_start_code_coverage($flags);
        crowd('work');
        $lines = xdebug_get_code_coverage()[__FILE__];
        xdebug_stop_code_coverage();
        show('lines', array_values(array_intersect([5, 6, 7, 9], array_keys($lines['lines'] ?? $lines, 1))));
    }
    PHP, ['xdebug.mode' => 'coverage']);

?>
--EXPECT--
-- stacks
Xdebug: {"even":500,"odd":500}
PHP: {"even":500,"odd":500}
main afterwards: 1
status 0
-- errors, Fibers and coroutines that are left
calls in an exception: {"1":1000}
Fiber: 1000
status 3
-- coverage
lines: [5,6,9]
lines: [5,6,9]
status 0
