--TEST--
Pooled PDO: settings reach all connections, and a coroutine's session state reaches nobody
--FILE--
<?php
require __DIR__ . '/../drivers/drivers.inc';
require __DIR__ . '/databases.inc';

each_database('setAttribute() reaches present and future connections', function ($db) {
    $pdo = $db->pooled(4, [PDO::ATTR_POOL_MIN => 2]);
    elsewhere(fn() => $pdo->setAttribute(PDO::ATTR_CASE, PDO::CASE_LOWER));
    elsewhere(fn() => $pdo->setAttribute(PDO::ATTR_CASE, PDO::CASE_UPPER));
    refused(fn() => $pdo->setAttribute(PDO::ATTR_CASE, 99), 'Case', ValueError::class);
    same(array_fill(0, 4, ['A' => 'x']), on_connections($pdo, 4, fn() => $pdo->query("SELECT 'x' AS a")->fetch(PDO::FETCH_ASSOC)));
});

each_database('so do the settings of its maker, by exec(), query() and prepare()', function ($db) {
    [$set, $read] = $db->setting(33);
    foreach ([fn($pdo) => $pdo->exec($set), fn($pdo) => $pdo->query($set), fn($pdo) => $pdo->prepare($set)->execute()] as $send) {
        $pdo = $db->pooled(3, [PDO::ATTR_POOL_MIN => 2]);
        $pdo->exec($db->setting(22)[0]);
        $send($pdo);
        same(0, $pdo->getPool()->activeCount());
        same([33, 33, 33], on_connections($pdo, 3, fn() => (int) first_value($pdo, $read)));
    }
});

each_database('USE reaches every connection', function ($db) {
    $pdo = $db->pooled();
    $pdo->exec('USE information_schema');
    same(array_fill(0, 3, 'information_schema'), on_connections($pdo, 3, fn() => first_value($pdo, 'SELECT DATABASE()')));
}, ['mysql']);

each_database('SQLite\'s functions, aggregates and collations reach every connection', function ($db) {
    [$class, $create] = PHP_VERSION_ID < 80400 ? [PDO::class, 'sqliteCreate'] : [Pdo\Sqlite::class, 'create'];
    $pdo = $db->pooled(3, [PDO::ATTR_POOL_MIN => 2], $class);
    $pdo->{"{$create}Function"}('twice', fn($text) => "$text$text");
    $pdo->{"{$create}Aggregate"}('glue', fn($all, $row, $text) => "$all$text", fn($all) => $all);
    $pdo->{"{$create}Collation"}('backwards', fn($a, $b) => $b <=> $a);
    $sql = "SELECT glue(twice(a)) FROM (SELECT a FROM (SELECT 'a' AS a UNION SELECT 'b') ORDER BY a COLLATE backwards)";
    same(['bbaa', 'bbaa', 'bbaa'], on_connections($pdo, 3, fn() => first_value($pdo, $sql)));
    if (PHP_VERSION_ID >= 80400) {
        refused(fn() => $pdo->openBlob($db->table, 'name', 1), 'unpooled');
    }
}, ['sqlite']);

each_database('a later setting stays with its coroutine', function ($db) {
    $pdo = $db->pooled(2);
    [$set, $read] = $db->setting(33);
    $pdo->exec($set);
    same([44, 33], elsewhere(function () use ($db, $pdo, $read) {
        $pdo->exec($db->setting(44)[0]);
        $others = elsewhere(fn() => (int) first_value($pdo, $read));
        return [(int) first_value($pdo, $read), $others];
    }));
    same([33, 33], on_connections($pdo, 2, fn() => (int) first_value($pdo, $read)));
    $pdo->exec($db->setting(55)[0]);
    same([33, 55], [(int) elsewhere(fn() => first_value($pdo, $read)), (int) first_value($pdo, $read)]);
});

each_database('the 65th setting stays with the maker', function ($db) {
    $pdo = $db->pooled(2);
    foreach (range(101, 165) as $number) {
        $pdo->exec($db->setting($number)[0]);
    }
    $read = fn() => (int) first_value($pdo, $db->setting(0)[1]);
    same([164, 165], [elsewhere($read), $read()]);
});

each_database('nobody inherits a variable, a lock or a temporary table', function ($db) {
    $pdo = $db->pooled(1);
    $locks = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()";
    $states = ['CREATE TEMPORARY TABLE mine (a int)' => 'SELECT count(*) + 1 FROM mine'] + $db->pick([
        'SET @a = 1' => 'SELECT @a',
        'SELECT 1 INTO @a' => 'SELECT @a',
        "SELECT GET_LOCK('$db->table', 1)" => "SELECT IS_USED_LOCK('$db->table') = CONNECTION_ID()",
        "PREPARE mine FROM 'SELECT 1'" => 'EXECUTE mine',
    ], [
        "SET my.a = '1'" => "SELECT current_setting('my.a')",
        "SELECT set_config('my.a', '1', false)" => "SELECT current_setting('my.a')",
        'SELECT pg_advisory_lock(5)' => $locks,
        'SELECT 1 AS a INTO TEMP mine' => 'SELECT a FROM mine',
        'CREATE TABLE pg_temp.mine (a int)' => 'SELECT count(*) + 1 FROM mine',
        'LISTEN mine' => 'SELECT count(*) FROM pg_listening_channels()',
    ], [
        'PRAGMA foreign_keys = 1' => 'PRAGMA foreign_keys',
        'PRAGMA foreign_keys(1)' => 'PRAGMA foreign_keys',
        'CREATE TABLE temp.mine (a int)' => 'SELECT count(*) + 1 FROM mine',
        "ATTACH ':memory:' AS mine" => 'SELECT count(*) + 1 FROM mine.sqlite_master',
    ]);
    $inherited = [];
    foreach ($states as $make => $look) {
        $pdo = $db->pooled(1);
        $isThere = fn() => in_array(outcome(fn() => first_value($pdo, $look)), [1, '1'], true);
        same(true, elsewhere(fn() => $pdo->query($make) && $isThere()));
        elsewhere($isThere) && $inherited[] = $make;
    }
    same([], $inherited);
});

each_database('a shared in-memory database outlives a replaced connection', function ($db) {
    $db->dsn = "sqlite:file:$db->table?mode=memory&cache=shared";
    $pdo = $db->pooled(2);
    $pdo->exec("CREATE TABLE $db->table (id integer PRIMARY KEY, name text)");
    $db->insert($pdo, 'kept');
    elsewhere(fn() => $pdo->exec('CREATE TEMPORARY TABLE mine (a int)'));
    same([['kept'], ['kept']], on_connections($pdo, 2, fn() => $db->names($pdo)));
}, ['sqlite']);
?>
--EXPECT--
setAttribute() reaches present and future connections
so do the settings of its maker, by exec(), query() and prepare()
USE reaches every connection
SQLite's functions, aggregates and collations reach every connection
a later setting stays with its coroutine
the 65th setting stays with the maker
nobody inherits a variable, a lock or a temporary table
a shared in-memory database outlives a replaced connection
