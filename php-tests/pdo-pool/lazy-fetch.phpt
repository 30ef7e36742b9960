--TEST--
Pooled PDO: dropping a PostgreSQL statement whose rows are still to come
--EXTENSIONS--
pdo_pgsql
--SKIPIF--
<?php PHP_VERSION_ID >= 80500 or die('skip needs PHP 8.5'); ?>
--FILE--
<?php
use function Async\{await, spawn, suspend, timeout};

require __DIR__ . '/../drivers/drivers.inc';
require __DIR__ . '/databases.inc';

/** Each row is more than the server keeps back, and all of them take minutes. */
const ENDLESS = "SELECT repeat('x', 20000), pg_sleep(0.02) FROM generate_series(1, 10000)";

function lazily($title, $scenario, $is_emulated = false)
{
    each_database($title, function ($db) use ($scenario, $is_emulated) {
        foreach ([0, 2] as $cache_size) {
            $pdo = $db->pooled(1, [
                PDO::ATTR_PREFETCH => 0,
                PDO::ATTR_POOL_STMT_CACHE_SIZE => $cache_size,
                PDO::ATTR_EMULATE_PREPARES => $is_emulated,
            ]);
            await(spawn($scenario, $pdo), timeout(slowed(10_000)));
            same(1, $pdo->getPool()->idleCount());
        }
    }, ['pgsql']);
}

function first_row_read($pdo, $sql = ENDLESS)
{
    $statement = $pdo->prepare($sql);
    $statement->execute();
    $statement->fetch();
    return $statement;
}

lazily('it stops the query, and gives the connection back', function ($pdo) {
    foreach ([ENDLESS, 'SELECT generate_series(1, 100)'] as $sql) {
        first_row_read($pdo, $sql);
        same([1, false], [$pdo->getPool()->idleCount(), $pdo->inTransaction()]);
        same(2, first_value($pdo, 'SELECT 2'));
    }
});

// No second statement follows: PHP 8.5.9 would read the freed first one.
lazily('so does an emulated one, whose end the driver leaves unread', function ($pdo) {
    first_row_read($pdo);
    same([1, false], [$pdo->getPool()->idleCount(), $pdo->inTransaction()]);
}, is_emulated: true);

lazily('it is not cached beside another statement', function ($pdo) {
    $other = $pdo->prepare('SELECT 1');
    same(null, WeakReference::create(first_row_read($pdo))->get());
    same([false, true, true], [$pdo->inTransaction(), $pdo->beginTransaction(), $pdo->commit()]);
});

lazily('a query that comes while a child drops it gets its own rows', function ($pdo) {
    $statement = first_row_read($pdo);
    $child = spawn(function () use (&$statement) {
        $statement = null;
    });
    suspend();
    same([1, 2, 3], $pdo->query('SELECT generate_series(1, 3)')->fetchAll(PDO::FETCH_COLUMN));
    await($child);
});

lazily('the cycle collector frees it', function ($pdo) {
    $cycle = new stdClass();
    [$cycle->self, $cycle->statement] = [$cycle, first_row_read($pdo)];
    unset($cycle);
    gc_collect_cycles();
    same(1, $pdo->getPool()->idleCount());
});
?>
--EXPECT--
it stops the query, and gives the connection back
so does an emulated one, whose end the driver leaves unread
it is not cached beside another statement
a query that comes while a child drops it gets its own rows
the cycle collector frees it
