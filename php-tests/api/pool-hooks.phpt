--TEST--
A failed check destroys the resource and warns; factory and destructor errors go to the caller
--FILE--
<?php
use Async\Pool;
use function Async\{await_all, spawn};

require_once __DIR__ . '/helpers.inc';

set_error_handler(fn($level, $message) => print("warning: $message\n"));
$destructor = fn($resource) => print("destroyed $resource\n");
$check = fn($resource) => match ($resource) {
    1 => false,
    2 => throw new Exception('check'),
    default => true,
};
$pool = new Pool(counter(), $destructor, beforeAcquire: $check, min: 2);
show('beforeAcquire', $pool->acquire(), count($pool));
$pool = new Pool(counter(), $destructor, beforeRelease: $check, max: 1);
$pool->release($pool->acquire());
$pool->release($pool->acquire());
show('beforeRelease', $pool->acquire(), count($pool));

$next = counter();
$pool = new Pool(fn() => after(1, ($id = $next()) === 1 ? new Exception('factory') : $id), max: 1);
show('the waiter behind a failed factory', plain(await_all([spawn($pool->acquire(...)), spawn($pool->acquire(...))])));
$next = counter();
attempt('constructor', fn() => new Pool(fn() => ($id = $next()) < 2 ? $id : throw new Exception('factory'), $destructor, min: 2));

$pool = new Pool(counter(), fn($resource) => $resource === 1 ? throw new Exception('destructor') : $destructor($resource), min: 2);
attempt('close', $pool->close(...));
show('left', count($pool));
?>
--EXPECTF--
destroyed 1
warning: %sbeforeAcquire%sException: check
destroyed 2
beforeAcquire: 3 1
destroyed 1
warning: %sbeforeRelease%sException: check
destroyed 2
beforeRelease: 3 1
the waiter behind a failed factory: [{"1":2},["!factory"]]
destroyed 1
constructor: Exception(factory)
destroyed 2
close: Exception(destructor)
left: 0
