--TEST--
Pooled PDO: its options, and what it refuses
--FILE--
<?php
require __DIR__ . '/../drivers/drivers.inc';
require __DIR__ . '/databases.inc';

each_database('the defaults', function ($db) {
    $pdo = new PDO($db->dsn, $db->user, null, [PDO::ATTR_POOL_ENABLED => true]);
    same([true, 0, 10], array_map($pdo->getAttribute(...), [PDO::ATTR_POOL_ENABLED, PDO::ATTR_POOL_MIN, PDO::ATTR_POOL_MAX]));
    same(Async\Pool::class, $pdo->getPool()::class);
    same(0, count($pdo->getPool()));
    same($db->kind, $pdo->getAttribute(PDO::ATTR_DRIVER_NAME));
});

each_database('an unpooled PDO has no pool', function ($db) {
    same(null, $db->outside->getPool());
    same(false, $db->outside->getAttribute(PDO::ATTR_POOL_ENABLED));
    $pdo = $db->pooled(options: [PDO::ATTR_POOL_ENABLED => false]);
    same(null, $pdo->getPool());
    same([], $db->names($pdo));
});

each_database('the constructor opens the minimum', function ($db) {
    same(3, $db->pooled(options: [PDO::ATTR_POOL_MIN => 3])->getPool()->idleCount());
});

each_database('a failure to connect shows in the constructor, or without a minimum at each query', function ($db) {
    $db->dsn = $db->kind === 'sqlite' ? "$db->dsn/missing" : preg_replace('/port=\d+/', 'port=' . port('refused'), $db->dsn);
    refused(fn() => $db->pooled(1, [PDO::ATTR_POOL_MIN => 1]));
    $pdo = $db->pooled(1);
    refused(fn() => $pdo->query('SELECT 1'));
    refused(fn() => $pdo->query('SELECT 1'));
    same(0, count($pdo->getPool()));
});

each_database('TLS options reach every connection', function ($db) {
    $db->dsn = str_replace('sslmode=disable', 'sslmode=verify-full sslrootcert=' . __FILE__, $db->dsn);
    $ca = PHP_VERSION_ID < 80400 ? 'PDO::MYSQL_ATTR_SSL_CA' : 'Pdo\Mysql::ATTR_SSL_CA';
    $pdo = $db->pooled(3, $db->kind === 'mysql' ? [constant($ca) => __FILE__] : []);
    foreach (await_each(array_map(fn() => start(fn() => @$pdo->query('SELECT 1')), range(1, 5))) as $outcome) {
        check($outcome instanceof PDOException, 'a refusal', $outcome);
    }
}, SERVERS);

each_database('other options reach every connection', function ($db) {
    $pdo = $db->pooled(4, [PDO::ATTR_CASE => PDO::CASE_UPPER, PDO::ATTR_DEFAULT_FETCH_MODE => PDO::FETCH_ASSOC]);
    same(array_fill(0, 4, ['A' => 'x']), on_connections($pdo, 4, fn() => $pdo->query("SELECT 'x' AS a")->fetch()));
});

each_database('bad options', function ($db) {
    refused(fn() => $db->pooled(options: [PDO::ATTR_PERSISTENT => true]), 'ATTR_PERSISTENT');
    refused(fn() => $db->pooled(options: [PDO::ATTR_PERSISTENT => 'name']), 'ATTR_PERSISTENT');
    foreach (['MIN', 'MAX', 'HEALTHCHECK_INTERVAL', 'STMT_CACHE_SIZE'] as $name) {
        foreach ([-1, 'many', [], 1.5] as $bad) {
            refused(fn() => $db->pooled(options: [constant("PDO::ATTR_POOL_$name") => $bad]), $name, ValueError::class);
        }
    }
    refused(fn() => $db->pooled(0), 'ATTR_POOL_MAX', ValueError::class);
    refused(fn() => $db->pooled(2, [PDO::ATTR_POOL_MIN => 3]), 'ATTR_POOL_MAX', ValueError::class);
    refused(fn() => $db->pooled()->setAttribute(PDO::ATTR_POOL_MAX, 2), 'construction-only');
    refused(fn() => $db->pooled()->__construct($db->dsn), 'twice');
    same(3, $db->pooled('3')->getAttribute(PDO::ATTR_POOL_MAX));
});

each_database('a DSN that cannot be pooled', function ($db) {
    $refusals = ['sqlite::memory:' => 'in-memory', 'sqlite:' => 'temporary', 'sqlite:file:a?mode=memory' => 'in-memory',
        'alias' => 'DSN', 'uri:file://' . __FILE__ => 'DSN', '' => 'DSN'];
    foreach ($refusals as $db->dsn => $words) {
        refused($db->pooled(...), $words);
    }
}, ['sqlite']);

each_database('the password shows in no dump or trace', function ($db) {
    $dsn = preg_replace('/port=\d+/', 'port=' . port('refused'), $db->dsn);
    ini_set('zend.exception_ignore_args', 0);
    $pdo = new PDO($dsn, 'app', 'sesame', [PDO::ATTR_POOL_ENABLED => true]);
    $text = print_r([$pdo, $pdo->getPool(), outcome(fn() => $pdo->query('SELECT 1'))], true);
    same(false, str_contains($text, 'sesame'));
}, SERVERS);

each_database('dropping the object closes its connections', function ($db) {
    $pdo = $db->pooled(2, [PDO::ATTR_POOL_HEALTHCHECK_INTERVAL => 1]);
    $id = $db->connectionId($pdo);
    unset($pdo);
    $list = $db->pick('information_schema.processlist WHERE id', 'pg_stat_activity WHERE pid');
    until(fn() => !first_value($db->outside, "SELECT count(*) FROM $list = $id"));
}, SERVERS);

each_database('a closed pool refuses calls, and an open statement still works', function ($db) {
    $pdo = $db->pooled();
    $statement = $pdo->query("SELECT 'open'");
    $pdo->getPool()->close();
    same('open', $statement->fetchColumn());
    unset($statement);
    refused(fn() => $pdo->query('SELECT 1'), 'closed', Exception::class);
});
?>
--EXPECT--
the defaults
an unpooled PDO has no pool
the constructor opens the minimum
a failure to connect shows in the constructor, or without a minimum at each query
TLS options reach every connection
other options reach every connection
bad options
a DSN that cannot be pooled
the password shows in no dump or trace
dropping the object closes its connections
a closed pool refuses calls, and an open statement still works
