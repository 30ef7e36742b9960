--TEST--
Manual: protecting a critical section
--FILE--
<?php
use function Async\{current_coroutine, protect, spawn};

require_once __DIR__ . '/../support/stand_ins.inc';

$db = new Database();
$db->beginTransaction();

spawn(current_coroutine()->cancel(...));
protect(function () use ($db) {
    $db->exec("UPDATE accounts SET balance = balance - 100 WHERE id = 1");
    $db->exec("UPDATE accounts SET balance = balance + 100 WHERE id = 2");
    $db->commit();
});
echo "not reached\n";
?>
--EXPECT--
db: beginTransaction
db: exec UPDATE accounts SET balance = balance - 100 WHERE id = 1
db: exec UPDATE accounts SET balance = balance + 100 WHERE id = 2
db: commit
