--TEST--
A transaction holds its connection for its coroutine and that coroutine's children
--FILE--
<?php
use Async\InputOutputException;
use function Async\{await, delay, spawn};

require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';

/** Runs the scenario with a function that runs SQL on a new connection, which has an empty table. */
function each_database($title, $scenario)
{
    each_driver($title, function ($driver) use ($scenario) {
        $handle = $driver->connect();
        $id = $driver->server === 'postgres' ? 'serial' : 'int AUTO_INCREMENT PRIMARY KEY';
        $driver->sql($handle, "CREATE TEMPORARY TABLE items (id $id, name text)");
        $scenario(fn($sql) => $driver->sql($handle, $sql), $handle);
    }, fn($driver) => $driver->sql);
}

const INSERT = "INSERT INTO items (name) VALUES ('item')";
const COUNT = 'SELECT count(*) FROM items';

each_database('a stranger waits until it ends', function ($sql) {
    $holder = spawn(function () use ($sql) {
        $sql('BEGIN');
        $sql(INSERT);
        delay(20);
        $sql('ROLLBACK');
    });
    same(0, (int) await(spawn(fn() => [$sql(COUNT), $sql(INSERT)][0])));
    await($holder);
    same(1, (int) $sql(COUNT));
});

each_database('children and grandchildren take part in it', function ($sql) {
    $sql('BEGIN');
    await_each([spawn($sql, INSERT), spawn(fn() => await(spawn($sql, INSERT)))]);
    same(2, (int) $sql(COUNT));
    $sql('ROLLBACK');
    same(0, (int) $sql(COUNT));
});

each_database('it is rolled back when its holder returns, throws or is cancelled', function ($sql) {
    $endings = [fn() => null, fn() => throw new Exception(), fn() => [Async\current_coroutine()->cancel(), delay(1)]];
    foreach ($endings as $end) {
        $holder = spawn(fn() => [$sql('BEGIN'), $sql(INSERT), $end()]);
        $stranger = spawn($sql, COUNT);
        outcome(fn() => await($holder));
        same(0, (int) await($stranger));
    }
    $sql(INSERT);
    same(1, (int) await(spawn($sql, COUNT)));
});

each_database('a stranger that the holder waits for throws at once, naming both places', function ($sql) {
    $stranger = start(fn() => $sql(COUNT));
    $sql('BEGIN');
    $error = await($stranger);
    check($error instanceof InputOutputException, 'an error', $error);
    same(2, preg_match_all('/drivers\.inc:\d+/', $error->getMessage()));
    $sql(INSERT);
    $sql('COMMIT');
    same(1, (int) $sql(COUNT));
});

each_database('a stranger gives up after async.connection_wait_timeout', function ($sql) {
    ini_set('async.connection_wait_timeout', '0.05');
    try {
        $stranger = start(fn() => $sql(COUNT));
        $sql('BEGIN');
        while (!$stranger->isCompleted()) {
            delay(10);
        }
    } finally {
        ini_restore('async.connection_wait_timeout');
    }
    check(str_contains(describe(await($stranger)), 'async.connection_wait_timeout'), 'a timeout', await($stranger));
});

each_database("the insert id and the affected rows are the caller's own", function ($sql, $handle) {
    $insert = function () use ($sql, $handle) {
        $mine = match (true) {
            $handle instanceof PgSql\Connection => null,
            $handle instanceof mysqli => fn() => [$handle->insert_id, mysqli_insert_id($handle), $handle->affected_rows],
            default => fn() => [(int) $handle->lastInsertId(), (int) $handle->lastInsertId(), 1],
        };
        $sql(INSERT);
        delay(slowed(20));
        return $mine ? $mine() : null;
    };
    foreach (array_filter(await_each([spawn($insert), spawn($insert), spawn($insert), spawn($sql, 'SELECT NULL')])) as $n => $seen) {
        same([$n + 1, $n + 1, 1], $seen);
    }
});

each_driver("the driver's own transaction methods hold it too", function ($driver) {
    $handle = $driver->connect();
    $events = [];
    $transact = function ($name) use ($handle, &$events) {
        $handle instanceof PDO ? $handle->beginTransaction() : $handle->begin_transaction();
        $events[] = "$name begins";
        delay(5);
        $events[] = "$name commits";
        $handle->commit();
    };
    await_each([spawn($transact, 'A'), spawn($transact, 'B')]);
    same(['A begins', 'A commits', 'B begins', 'B commits'], $events);
    await(spawn(fn() => $handle instanceof PDO ? $handle->beginTransaction() : $handle->begin_transaction()));
    await(spawn($transact, 'C'));
}, fn($driver) => $driver->sql && $driver->extension !== 'pgsql');

each_driver('closing does not wait for a transaction, and fails those that do', function ($driver) {
    $handle = $driver->connect();
    $holder = start(fn() => [$driver->sql($handle, 'BEGIN'), delay(slowed(60)), $driver->sql($handle, 'COMMIT')]);
    $stranger = start(fn() => $driver->echo($handle, 'stranger'));
    delay(slowed(20));
    $driver->close($handle);
    check(is_failure(await($stranger)), 'a failure', await($stranger));
    same(false, $holder->isCompleted());
    check(is_failure(await($holder)), 'a failed commit', await($holder));
}, fn($driver) => $driver->sql && $driver->close);
?>
--EXPECT--
a stranger waits until it ends
children and grandchildren take part in it
it is rolled back when its holder returns, throws or is cancelled
a stranger that the holder waits for throws at once, naming both places
a stranger gives up after async.connection_wait_timeout
the insert id and the affected rows are the caller's own
the driver's own transaction methods hold it too
closing does not wait for a transaction, and fails those that do
