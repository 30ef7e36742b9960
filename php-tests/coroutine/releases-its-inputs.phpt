--TEST--
A coroutine releases its callable and arguments when it ends, and its result when it is dropped
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/stand_ins.inc';

function tracked($name) { return new OnDestruct(fn() => print "$name released\n"); }

$captured = tracked('capture');
$coroutine = spawn(function () use ($captured) { return tracked('result'); });
unset($captured);
await($coroutine);
echo "ended\n";
unset($coroutine);

$coroutine = spawn(fn($argument) => suspend(), argument: tracked('named argument'));
await($coroutine);
$coroutine = spawn(fn() => 1, tracked('argument of an unstarted one'));
$coroutine->cancel();
suspend();
echo "done\n";
?>
--EXPECT--
capture released
ended
result released
named argument released
argument of an unstarted one released
done
