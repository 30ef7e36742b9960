--TEST--
error_get_last() answers for the calling coroutine
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

@trigger_error('of main');
$all = array_map(fn($name) => spawn(function () use ($name) {
    $atStart = error_get_last();
    @trigger_error("of $name");
    suspend();
    show($name, $atStart, error_get_last()['message']);
    $name === 'a' && error_clear_last();
}), ['a', 'b']);
array_map(await(...), $all);
show('main', error_get_last()['message']);
show('the next one', await(spawn(error_get_last(...))));
?>
--EXPECT--
a: null "of a"
b: null "of b"
main: "of main"
the next one: null
