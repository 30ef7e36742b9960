--TEST--
A deadlock is reported with who waits for what and where, and cancels even protected waits
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

[$output, $status] = capture_php(<<<'PHP'
    $a = spawn(function () use (&$b) {
        attempt('a', fn() => protect(fn() => await($b)));
    });
    $b = spawn(function () use ($a) {
        attempt('b', fn() => await($a));
    });
    $unused = timeout(3600000);
    echo "a is #{$a->getId()}, b is #{$b->getId()}\n";
    attempt('main', fn() => await($a));
    PHP);
preg_match('/a is (#\d+), b is (#\d+)\n/', $output, $ids);
echo strtr($output, [$ids[0] => '', "coroutine $ids[1]" => 'coroutine A', "coroutine $ids[2]" => 'coroutine B']), "status $status\n";
?>
--EXPECTF--
%ADeadlock: %s
  the main script (#%d) waits at child.php:9 for coroutine A
  coroutine A, spawned at child.php:1, waits at child.php:2 for coroutine B
  coroutine B, spawned at child.php:4, waits at child.php:5 for coroutine A%A
main: Async\AsyncCancellation(Deadlock detected)
a: Async\AsyncCancellation(Deadlock detected)
b: Async\AsyncCancellation(Deadlock detected)

Fatal error: Uncaught Async\DeadlockError: Deadlock detected: no active coroutines, 3 coroutines in waiting in %a
status 255
