--TEST--
Pooled PDO: ids and errors answer for the caller
--FILE--
<?php
use function Async\delay;

require __DIR__ . '/../drivers/drivers.inc';
require __DIR__ . '/databases.inc';

each_database('lastInsertId() after exec(), a prepared statement and a transaction', function ($db) {
    $pdo = $db->pooled(1);
    $inserts = [
        fn($name) => $db->insert($pdo, $name),
        fn($name) => $pdo->prepare("INSERT INTO $db->table (name) VALUES (?)")->execute([$name]),
        fn($name) => [$pdo->beginTransaction(), $db->insert($pdo, $name), $pdo->commit()],
    ];
    $user = fn($n) => start(function () use ($db, $pdo, $inserts, $n) {
        $inserts[$n % 3]("n$n");
        delay(10);
        return first_value($pdo, "SELECT name FROM $db->table WHERE id = {$pdo->lastInsertId()}");
    });
    same(array_map(fn($n) => "n$n", range(0, 8)), await_each(array_map($user, range(0, 8))));
});

each_database('lastInsertId() in a transaction, of an insert before it', function ($db) {
    $pdo = $db->pooled(1);
    $db->insert($pdo, 'mine');
    elsewhere(fn() => $db->insert($pdo, 'other'));
    $pdo->beginTransaction();
    $id = $pdo->lastInsertId();
    check($id !== '2', 'not the other\'s id', $id);
});

each_database('a coroutine that made no id does not get another\'s', function ($db) {
    $pdo = $db->pooled(1);
    $db->insert($pdo, 'other');
    $noRow = "INSERT INTO $db->table (name) SELECT name FROM $db->table WHERE id < 0";
    $ids = array_map(fn($before) => elsewhere(fn() => [$before(), outcome($pdo->lastInsertId(...))][1]), [
        'nothing' => fn() => null,
        'no row' => fn() => $pdo->exec($noRow),
    ]);
    check(!in_array('1', $ids, true), 'not the other\'s id', $ids);
});

each_database('asking for the id in SQL gives the caller\'s or an error', function ($db) {
    $pdo = $db->pooled(1);
    $db->insert($pdo, 'mine');
    elsewhere(fn() => $db->insert($pdo, 'other'));
    $id = outcome(fn() => first_value($pdo, $db->pick('SELECT LAST_INSERT_ID()', 'SELECT lastval()', 'SELECT last_insert_rowid()')));
    check($id instanceof PDOException || $id === 1, '1 or an error', $id);
});

each_database('a sequence by name, until another coroutine has had the connection', function ($db) {
    $pdo = $db->pooled(1);
    $db->insert($pdo, 'mine');
    same('1', $pdo->lastInsertId("{$db->table}_id_seq"));
    elsewhere(fn() => $db->insert($pdo, 'other'));
    refused(fn() => $pdo->lastInsertId("{$db->table}_id_seq"), 'RETURNING');
    same('1', $pdo->lastInsertId());
}, ['pgsql']);

each_database('an insert with RETURNING does not leave an older id', function ($db) {
    $pdo = $db->pooled(1);
    $db->insert($pdo, 'first');
    same(2, first_value($pdo, "INSERT INTO $db->table (name) VALUES ('second') RETURNING id"));
    $id = outcome($pdo->lastInsertId(...));
    check($id instanceof PDOException || $id === '2', '2 or an error', $id);
}, ['pgsql', 'sqlite']);

each_database('a table without a sequence gives no error', function ($db) {
    $pdo = $db->pooled(1);
    $pdo->exec("CREATE TABLE plain_$db->table (a int)");
    same([1, '00000'], [$pdo->exec("INSERT INTO plain_$db->table VALUES (1)"), $pdo->errorCode()]);
    same([true, 1, true], [$pdo->beginTransaction(), $pdo->exec("INSERT INTO plain_$db->table VALUES (2)"), $pdo->commit()]);
    same(2, first_value($db->outside, "SELECT count(*) FROM plain_$db->table"));
});

each_database('errorCode() and errorInfo()', function ($db) {
    $pdo = $db->pooled(1, [PDO::ATTR_ERRMODE => PDO::ERRMODE_SILENT]);
    $db->names($pdo);
    outcome(fn() => $db->outside->query('SELECT missing'));
    same(false, $pdo->query('SELECT missing'));
    same('00000', elsewhere(fn() => [$pdo->query('SELECT 1'), $pdo->errorCode()][1]));
    same([$db->outside->errorCode(), $db->outside->errorInfo()], [$pdo->errorCode(), $pdo->errorInfo()]);
    $pdo->query('SELECT 1');
    same(['00000', null, null], $pdo->errorInfo());
});

/** Runs the scenario on a pool of one connection, and on a connection that is shared. */
function pooled_and_shared($title, $scenario, $kinds)
{
    $class = fn($db) => PHP_VERSION_ID < 80400 ? PDO::class : 'Pdo\\' . ucfirst($db->kind);
    each_database("$title, pooled", fn($db) => $scenario($db, $db->pooled(1, class: $class($db))), $kinds);
    each_database("$title, shared", fn($db) => $scenario($db, new ($class($db))($db->dsn, $db->user)), $kinds);
}

pooled_and_shared('a statement that makes no id leaves the caller its own', function ($db, $pdo) {
    $db->insert($pdo, 'mine');
    elsewhere(fn() => $db->insert($pdo, 'other'));
    $pdo->exec("INSERT OR IGNORE INTO $db->table VALUES (1, 'again')");
    same('1', $pdo->lastInsertId());
}, ['sqlite']);

pooled_and_shared('code on the server makes an id', function ($db, $pdo) {
    $pdo->exec("CREATE PROCEDURE add_$db->table() LANGUAGE sql AS 'INSERT INTO $db->table (name) VALUES (NULL)'");
    $db->insert($pdo, 'mine');
    elsewhere(fn() => $db->insert($pdo, 'other'));
    $pdo->exec("CALL add_$db->table()");
    same('3', $pdo->lastInsertId());
}, ['pgsql']);

pooled_and_shared('another inserts in a transaction', function ($db, $pdo) {
    $inTransaction = fn() => elsewhere(fn() => [$pdo->beginTransaction(), $db->insert($pdo, 'other'), $pdo->commit()]);
    $pdo->exec("INSERT INTO $db->table (name) SELECT name FROM $db->table");
    $inTransaction();
    $db->insert($pdo, 'mine');
    $inTransaction();
    same(['2', ['other', 'mine', 'other']], [$pdo->lastInsertId(), $db->names()]);
}, ['mysql', 'pgsql', 'sqlite']);

pooled_and_shared('keeping an id does not disturb a transaction', function ($db, $pdo) {
    $db->insert($pdo, 'mine');
    $ids = elsewhere(function () use ($db, $pdo) {
        $pdo->beginTransaction();
        $pdo->exec("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; INSERT INTO $db->table (name) VALUES ('other')");
        return [$pdo->lastInsertId(), $pdo->commit()];
    });
    same([['2', true], '1'], [$ids, $pdo->lastInsertId()]);
}, ['pgsql']);

each_database('a child inserts in the transaction of a shared connection', function ($db) {
    $pdo = new PDO($db->dsn, $db->user);
    $pdo->beginTransaction();
    $pdo->exec("INSERT INTO $db->table (name) SELECT name FROM $db->table");
    elsewhere(fn() => $db->insert($pdo, 'child'));
    $db->insert($pdo, 'mine');
    elsewhere(fn() => $db->insert($pdo, 'child'));
    same(['2', true, ['child', 'mine', 'child']], [$pdo->lastInsertId(), $pdo->commit(), $db->names()]);
});

pooled_and_shared('getWarningCount()', function ($db, $pdo) {
    $warnings = fn($sql) => [$pdo->query($sql)->fetchAll(), $pdo->getWarningCount()][1];
    same([1, 0, 1], [$warnings('SELECT 1 / 0'), elsewhere(fn() => $warnings('SELECT 1')), $pdo->getWarningCount()]);
}, PHP_VERSION_ID >= 80400 ? ['mysql'] : []);
?>
--EXPECT--
lastInsertId() after exec(), a prepared statement and a transaction
lastInsertId() in a transaction, of an insert before it
a coroutine that made no id does not get another's
asking for the id in SQL gives the caller's or an error
a sequence by name, until another coroutine has had the connection
an insert with RETURNING does not leave an older id
a table without a sequence gives no error
errorCode() and errorInfo()
a statement that makes no id leaves the caller its own, pooled
a statement that makes no id leaves the caller its own, shared
code on the server makes an id, pooled
code on the server makes an id, shared
another inserts in a transaction, pooled
another inserts in a transaction, shared
keeping an id does not disturb a transaction, pooled
keeping an id does not disturb a transaction, shared
a child inserts in the transaction of a shared connection
getWarningCount(), pooled
getWarningCount(), shared
