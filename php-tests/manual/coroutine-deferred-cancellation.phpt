--TEST--
Manual: protect() defers a cancellation
--FILE--
<?php
use function Async\{await, protect, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/stand_ins.inc';

$db = new Database();
$coro = spawn(function () use ($db) {
    $result = protect(function () use ($db) {
        $db->beginTransaction();
        $db->execute('INSERT INTO logs ...');
        $db->commit();
        return "saved";
    });
    echo "Result: $result\n";
});

suspend();
$coro->cancel();

show('requested, cancelled', $coro->isCancellationRequested(), $coro->isCancelled());
attempt('await', fn() => await($coro));
show('cancelled', $coro->isCancelled());
?>
--EXPECT--
requested, cancelled: true false
db: beginTransaction
db: execute INSERT INTO logs ...
db: commit
await: Async\AsyncCancellation(Coroutine cancelled)
cancelled: true
