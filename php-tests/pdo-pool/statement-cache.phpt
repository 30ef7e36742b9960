--TEST--
Pooled PDO: the statement cache
--FILE--
<?php
require __DIR__ . '/../drivers/drivers.inc';
require __DIR__ . '/databases.inc';

function caching($db, $size = 2, $options = [])
{
    return $db->pooled(1, $options + [PDO::ATTR_POOL_STMT_CACHE_SIZE => $size, PDO::ATTR_EMULATE_PREPARES => false]);
}

/** Whether a statement is still there after it was used and released. */
function is_kept($pdo, $use = null, $options = [])
{
    $statement = $pdo->prepare('SELECT 1 AS a', $options);
    $statement->execute();
    $use && $use($statement);
    $weak = WeakReference::create($statement);
    unset($statement);
    return $weak->get() === $pdo->prepare('SELECT 1 AS a', $options);
}

function run($pdo, $sql, $values = null)
{
    $statement = $pdo->prepare($sql);
    $statement->execute($values);
    return $statement->fetch(PDO::FETCH_NUM);
}

class OwnStatement extends PDOStatement
{
}

each_database('the server prepares once, and keeps no more than the size', function ($db) {
    $pdo = caching($db, 2);
    $count = fn() => (int) $pdo->query($db->pick(
        "SHOW SESSION STATUS LIKE 'Com_stmt_prepare'",
        'SELECT 0, count(*) FROM pg_prepared_statements',
    ))->fetchColumn(1);
    $before = $count();
    foreach (range('a', 'j') as $text) {
        same([$text], elsewhere(fn() => run($pdo, 'SELECT trim(?)', [$text])));
    }
    same($db->pick(2, 1), $count() - $before);
    if ($db->kind === 'pgsql') {
        array_map(fn($n) => run($pdo, "SELECT $n"), range(1, 9));
        same(2, $count() - $before);
    }
}, SERVERS);

each_database('what is reused, and what is not', function ($db) {
    same(true, is_kept(caching($db)));
    same(false, is_kept(caching($db, 0)));
    same(false, is_kept(caching($db), options: [PDO::ATTR_CURSOR => PDO::CURSOR_FWDONLY]));
    same(false, is_kept(caching($db, 2, [PDO::ATTR_STATEMENT_CLASS => [OwnStatement::class]])));
    same(false, is_kept(caching($db), fn($statement) => $statement->setFetchMode(PDO::FETCH_OBJ)));
    same(false, is_kept(caching($db), fn($statement) => $statement->bindColumn(1, $column)));
    same($db->kind === 'sqlite', is_kept(caching($db, 2, [PDO::ATTR_EMULATE_PREPARES => true])));
});

each_database('two statements with one SQL are open at once', function ($db) {
    $pdo = caching($db);
    run($pdo, 'SELECT trim(?)', ['old']);
    [$first, $second] = [$pdo->prepare('SELECT trim(?)'), $pdo->prepare('SELECT trim(?)')];
    $first->execute(['a']);
    $second->execute(['b']);
    same(['a', 'b'], [$first->fetchColumn(), $second->fetchColumn()]);
});

each_database('a reused statement has none of its last user\'s rows or values', function ($db) {
    $pdo = caching($db);
    $sql = 'SELECT trim(:a), trim(:b) UNION ALL SELECT \'unread\', \'unread\'';
    run($pdo, $sql, ['a' => 'secret', 'b' => 'secret']);
    same(false, $pdo->prepare($sql)->fetch());
    foreach ([null, [], ['a' => 'own']] as $values) {
        run($pdo, $sql, ['a' => 'secret', 'b' => 'secret']);
        $row = outcome(fn() => run($pdo, $sql, $values));
        check($row instanceof PDOException || !in_array('secret', $row), 'no old value', $row);
        unset($row);
    }
});

each_database('a reused statement follows setAttribute()', function ($db) {
    $pdo = caching($db);
    run($pdo, "SELECT 'x' AS a");
    $pdo->setAttribute(PDO::ATTR_DEFAULT_FETCH_MODE, PDO::FETCH_ASSOC);
    run($pdo, "SELECT 'x' AS a");
    $pdo->setAttribute(PDO::ATTR_CASE, PDO::CASE_UPPER);
    $statement = $pdo->prepare("SELECT 'x' AS a");
    $statement->execute();
    same(['A' => 'x'], $statement->fetch());
});

each_database('a change of the schema through the pool empties it', function ($db) {
    $pdo = caching($db);
    $db->insert($pdo, 'a');
    same([1, 'a'], run($pdo, "SELECT * FROM $db->table"));
    elsewhere(fn() => $pdo->exec("ALTER TABLE $db->table ADD extra int DEFAULT 7"));
    same([1, 'a', 7], run($pdo, "SELECT * FROM $db->table"));
});

each_database('after another client changes the schema, it fails once at most', function ($db) {
    $pdo = caching($db);
    $db->insert($pdo, 'a');
    run($pdo, "SELECT * FROM $db->table");
    $db->outside->exec("ALTER TABLE $db->table ADD extra int DEFAULT 7");
    $row = outcome(fn() => run($pdo, "SELECT * FROM $db->table"));
    check($row instanceof PDOException || $row === [1, 'a', 7], 'the new row or an error', $row);
    same([1, 'a', 7], run($pdo, "SELECT * FROM $db->table"));
});
?>
--EXPECT--
the server prepares once, and keeps no more than the size
what is reused, and what is not
two statements with one SQL are open at once
a reused statement has none of its last user's rows or values
a reused statement follows setAttribute()
a change of the schema through the pool empties it
after another client changes the schema, it fails once at most
