--TEST--
Manual: protecting a transaction
--FILE--
<?php
use function Async\protect;

require_once __DIR__ . '/../support/stand_ins.inc';

$db = new Database();
$db->beginTransaction();

$result = protect(function () use ($db) {
    $db->exec("UPDATE accounts SET balance = balance - 100 WHERE id = 1");
    $db->exec("UPDATE accounts SET balance = balance + 100 WHERE id = 2");
    $db->commit();
    return true;
});
var_dump($result);
?>
--EXPECT--
db: beginTransaction
db: exec UPDATE accounts SET balance = balance - 100 WHERE id = 1
db: exec UPDATE accounts SET balance = balance + 100 WHERE id = 2
db: commit
bool(true)
