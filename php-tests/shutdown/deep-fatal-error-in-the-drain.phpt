--TEST--
After a fatal error deep inside a late drain, later shutdown functions have a sound stack
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    function deep($n, $then) { return $n ? deep($n - 1, $then) + 1 : $then(); }
    register_shutdown_function(function () {
        set_exception_handler(fn() => deep(6000, fn() => eval('function f() {} function f() {}')));
        spawn(fn() => throw new Exception());
        register_shutdown_function(function () {
            $kept = array_map(fn() => str_repeat('k', 3000), range(1, 300));
            show('later', deep(20000, fn() => 0), $kept === array_fill(0, 300, str_repeat('k', 3000)));
        });
    });
    PHP, ['display_errors' => 0]);
?>
--EXPECT--
later: 20000 true
status 255
