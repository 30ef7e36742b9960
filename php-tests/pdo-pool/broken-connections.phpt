--TEST--
Pooled PDO replaces connections that were killed or cancelled
--FILE--
<?php
use function Async\{await, delay};

require __DIR__ . '/../drivers/drivers.inc';
require __DIR__ . '/databases.inc';

each_database('the call that finds it broken fails, and the next gets a new one', function ($db) {
    foreach ([PDO::ERRMODE_EXCEPTION, PDO::ERRMODE_SILENT] as $mode) {
        $pdo = $db->pooled(1, [PDO::ATTR_ERRMODE => $mode]);
        [$set, $read] = $db->setting(33);
        $pdo->exec($set);
        $db->kill($db->connectionId($pdo));
        $outcome = outcome(fn() => $pdo->query('SELECT 1'));
        check($mode === PDO::ERRMODE_SILENT ? $outcome === false : $outcome instanceof PDOException, 'a failure', $outcome);
        same(33, (int) first_value($pdo, $read));
    }
}, SERVERS);

each_database('also while a statement of the old one is held', function ($db) {
    $pdo = $db->pooled(1, [PDO::ATTR_EMULATE_PREPARES => false, PDO::ATTR_POOL_STMT_CACHE_SIZE => 4]);
    $statement = $pdo->prepare('SELECT 1');
    $db->kill($db->connectionId($pdo));
    refused($statement->execute(...));
    same('new', first_value($pdo, "SELECT 'new'"));
    refused($statement->execute(...));
    unset($statement);
    same([1, 0], [count($pdo->getPool()), $pdo->getPool()->activeCount()]);
}, SERVERS);

each_database('in a transaction, calls fail until its end', function ($db) {
    $pdo = $db->pooled(1);
    foreach ([$pdo->rollBack(...), fn() => refused($pdo->commit(...)), fn() => $pdo->exec('ROLLBACK')] as $n => $end) {
        $pdo->beginTransaction();
        $db->insert($pdo, 'lost');
        $db->kill($db->connectionId($pdo));
        refused(fn() => $db->insert($pdo, 'second'));
        refused(fn() => $db->insert($pdo, 'third'));
        $n === 1 ? $end() : outcome($end);
        same([false, []], [$pdo->inTransaction(), $db->names($pdo)]);
    }
}, SERVERS);

each_database('a coroutine ends in a transaction on a killed connection', function ($db) {
    $pdo = $db->pooled(1);
    same('done', elsewhere(fn() => [$pdo->beginTransaction(), $db->kill($db->connectionId($pdo)), 'done'][2]));
    same([], $db->names($pdo));
}, SERVERS);

each_database('after a cancelled query, the next user gets its own answer', function ($db) {
    $pdo = $db->pooled(1, [PDO::ATTR_POOL_MIN => 1]);
    foreach ([fn($sql) => $pdo->query($sql), fn($sql) => $pdo->exec($sql), fn($sql) => $pdo->prepare($sql)->execute()] as $send) {
        $next = start(fn() => delay(slowed(10)) ?? first_value($pdo, "SELECT 'own'"));
        cancel_while_waiting(fn() => $send($db->slowly(300, 'stale')), 20);
        same('own', await($next));
    }
}, SERVERS);

each_database('a query cancelled in a transaction', function ($db) {
    $pdo = $db->pooled(1, [PDO::ATTR_POOL_MIN => 1]);
    cancel_while_waiting(fn() => [$pdo->beginTransaction(), $db->insert($pdo, 'lost'), $pdo->query($db->slowly(300, 'stale'))]);
    same([[], false], [$db->names($pdo), $pdo->inTransaction()]);
}, SERVERS);

each_database('a cancelled connect frees its place', function ($db) {
    $db->dsn = preg_replace('/port=\d+/', 'port=' . port($db->pick('mariadb late', 'postgres late')), $db->dsn);
    $pdo = $db->pooled(1);
    cancel_while_waiting(fn() => $pdo->query('SELECT 1'), 10);
    same('own', first_value($pdo, "SELECT 'own'"));
}, SERVERS);

each_database('the health check finds a killed idle connection, and keeps a sound one', function ($db) {
    $pdo = $db->pooled(2, [PDO::ATTR_POOL_MIN => 2, PDO::ATTR_POOL_HEALTHCHECK_INTERVAL => 1]);
    [$killed, $sound] = on_connections($pdo, 2, fn() => $db->connectionId($pdo));
    $db->kill($killed);
    delay(slowed(1200));
    $ids = on_connections($pdo, 2, fn() => $db->connectionId($pdo));
    same([false, true], [in_array($killed, $ids), in_array($sound, $ids)]);
}, SERVERS);
?>
--EXPECT--
the call that finds it broken fails, and the next gets a new one
also while a statement of the old one is held
in a transaction, calls fail until its end
a coroutine ends in a transaction on a killed connection
after a cancelled query, the next user gets its own answer
a query cancelled in a transaction
a cancelled connect frees its place
the health check finds a killed idle connection, and keeps a sound one
