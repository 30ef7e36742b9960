--TEST--
The runtime starts lazily, and then lists main and every unfinished coroutine
--FILE--
<?php
use function Async\{await, current_coroutine, get_coroutines, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

show('before', get_coroutines());
attempt('current', current_coroutine(...));
$a = spawn(fn() => current_coroutine());
$b = spawn(suspend(...));
show('listed', get_coroutines() === [current_coroutine(), $a, $b]);
show('ids differ', $a->getId() !== $b->getId());
show('current inside', await($a) === $a);
await($b);
show('left', get_coroutines() === [current_coroutine()]);
?>
--EXPECT--
before: []
current: Async\AsyncException(The current coroutine is not defined)
listed: true
ids differ: true
current inside: true
left: true
