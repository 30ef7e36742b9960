--TEST--
Fiber::getCurrent() is null in a coroutine, but Monolog's logger gets a key for each
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

eval('namespace Monolog; class Logger { static function key() { return \Fiber::getCurrent(); } }');

show('in a coroutine', await(spawn(fn() => Fiber::getCurrent())));
$fiber = new Fiber(fn() => show('awaited from a Fiber', await(spawn(fn() => Fiber::getCurrent())), Fiber::getCurrent()));
$fiber->start();
attempt('suspend', fn() => await(spawn(fn() => Fiber::suspend())));

$keys = fn() => [Monolog\Logger::key(), suspend(), Monolog\Logger::key()];
[$a, $b] = array_map(await(...), [spawn($keys), spawn($keys)]);
show('stand-ins', $a[0], $a[0] === $a[2], $a[0] === $b[0]);
?>
--EXPECTF--
in a coroutine: null
awaited from a Fiber: null Fiber
suspend: FiberError(Cannot suspend outside of %Sfiber)
stand-ins: Fiber true false
