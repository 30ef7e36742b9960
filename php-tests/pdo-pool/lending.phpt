--TEST--
Pooled PDO: how long a coroutine keeps its connection
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/../drivers/drivers.inc';
require __DIR__ . '/databases.inc';

each_database('queries overlap, up to the maximum', function ($db) {
    $pdo = $db->pooled(4, [PDO::ATTR_POOL_MIN => 4]);
    [$took] = measure(fn() => same(
        ['a', 'b', 'c', 'd'],
        await_each(array_map(fn($text) => start(fn() => first_value($pdo, $db->slowly(150, $text))), ['a', 'b', 'c', 'd'])),
    ));
    check($took < slowed(450), 'the time of one', $took);
    same(4, count(array_unique(await_each(array_map(fn() => start(fn() => $db->connectionId($pdo)), range(1, 30))))));
}, SERVERS);

each_database('waiters are served in arrival order', function ($db) {
    $pdo = $db->pooled(1);
    $pin = $pdo->query('SELECT 1');
    $waiters = array_map(fn($name) => start(fn() => $db->insert($pdo, $name)), range('a', 'f'));
    delay(10);
    same([], $db->names());
    unset($pin);
    await_each($waiters);
    same(range('a', 'f'), $db->names());
});

each_database('a call returns it, and the last statement does', function ($db) {
    $pdo = $db->pooled();
    $db->insert($pdo, 'a');
    outcome(fn() => $pdo->query('SELECT missing'));
    same(0, $pdo->getPool()->activeCount());
    [$first, $second] = [$pdo->query('SELECT 1'), $pdo->prepare('SELECT 2')];
    unset($first);
    same(1, $pdo->getPool()->activeCount());
    unset($second);
    same(0, $pdo->getPool()->activeCount());
});

each_database('a statement outlives its coroutine and its PDO', function ($db) {
    $pdo = $db->pooled(2);
    $statement = elsewhere(fn() => $pdo->query("SELECT 'a' UNION ALL SELECT 'b'"));
    same('other', first_value($pdo, "SELECT 'other'"));
    same('a', $statement->fetchColumn());
    unset($pdo);
    same('b', $statement->fetchColumn());
});

each_database('a statement in a cycle returns it when collected', function ($db) {
    $pdo = $db->pooled(1, [PDO::ATTR_POOL_STMT_CACHE_SIZE => 2]);
    $cycle = new stdClass();
    [$cycle->self, $cycle->statement] = [$cycle, $pdo->prepare('SELECT 1')];
    $cycle->statement->execute();
    unset($cycle);
    gc_collect_cycles();
    same('next', elsewhere(fn() => first_value($pdo, "SELECT 'next'")));
});

each_database('an unread unbuffered result does not reach the next user', function ($db) {
    $buffered = buffered_query_attribute();
    $pdo = $db->pooled(1, [$buffered => false]);
    $users = array_map(fn($n) => start(fn() => first_value($pdo, "SELECT '$n', seq FROM seq_1_to_50000; SELECT 2")), ['a', 'b', 'c']);
    same(['a', 'b', 'c'], await_each($users));
}, ['mysql']);

each_database('a transaction is its coroutine\'s own', function ($db) {
    $pdo = $db->pooled();
    foreach ([[$pdo->beginTransaction(...), $pdo->commit(...)], [fn() => $pdo->exec('BEGIN'), fn() => $pdo->exec('COMMIT')]] as [$begin, $commit]) {
        $before = $db->names();
        $begin();
        $db->insert($pdo, 'a');
        same([false, $before], elsewhere(fn() => [$pdo->inTransaction(), $db->names($pdo)]));
        refused(fn() => elsewhere($pdo->commit(...)), 'no active transaction');
        same([true, 1], [$pdo->inTransaction(), $pdo->getPool()->activeCount()]);
        $commit();
        same([false, 0, [...$before, 'a']], [$pdo->inTransaction(), $pdo->getPool()->activeCount(), $db->names()]);
    }
});

each_database('a transaction is rolled back when its coroutine ends, throws or is cancelled', function ($db) {
    $pdo = $db->pooled(1);
    $cancelled = fn() => [spawn(Async\current_coroutine()->cancel(...)), delay(9000)];
    foreach ([$pdo->beginTransaction(...), fn() => $pdo->exec('BEGIN'), fn() => $pdo->prepare('BEGIN')->execute()] as $begin) {
        foreach ([fn() => null, fn() => throw new Exception(), $cancelled] as $end) {
            $first = spawn(fn() => [$begin(), $db->insert($pdo, 'lost'), $end()]);
            $second = start(fn() => [$db->names($pdo), $pdo->inTransaction(), $pdo->beginTransaction(), $pdo->commit()]);
            outcome(fn() => await($first));
            same([[], false, true, true], await($second));
        }
    }
});

each_database('so is one that failed halfway', function ($db) {
    $pdo = $db->pooled(1);
    refused(fn() => elsewhere(fn() => $pdo->exec("BEGIN; INSERT INTO $db->table (name) VALUES ('lost'); SELECT missing")));
    same([], $db->names($pdo));
    same([true, true, []], [$pdo->beginTransaction(), $pdo->commit(), $db->names()]);
});

each_database('savepoints work beside another coroutine\'s transaction', function ($db) {
    $pdo = $db->pooled();
    $pdo->beginTransaction();
    refused(fn() => elsewhere(fn() => $pdo->exec('SAVEPOINT a')), 'SAVEPOINT outside a transaction');
    elsewhere(fn() => [$pdo->beginTransaction(), $db->insert($pdo, 'kept'), $pdo->exec('SAVEPOINT a'),
        $db->insert($pdo, 'lost'), $pdo->exec('ROLLBACK TO SAVEPOINT a'), $pdo->commit()]);
    same(['kept'], $db->names());
});

each_database('a statement of another coroutine does not escape the caller\'s transaction', function ($db) {
    $pdo = $db->pooled();
    $insert = $pdo->prepare("INSERT INTO $db->table (name) VALUES (?)");
    elsewhere(fn() => [$pdo->beginTransaction(), outcome(fn() => $insert->execute(['rolled back'])), $pdo->rollBack()]);
    same([], $db->names());
});

each_database('transactions that write and wait both commit', function ($db) {
    $pdo = $db->pooled(2, [PDO::ATTR_TIMEOUT => slowed(1)]);
    $write = fn($name) => start(fn() => [$pdo->beginTransaction(), $db->insert($pdo, $name), delay(20), $pdo->commit()][3]);
    foreach (await_each([$write('a'), $write('b')]) as $outcome) {
        same(true, $outcome);
    }
    same(2, count($db->names()));
});

each_database('a cancelled waiter leaves the line', function ($db) {
    $pdo = $db->pooled(1);
    $pin = $pdo->query('SELECT 1');
    cancel_while_waiting(fn() => $db->insert($pdo, 'cancelled'), 5);
    unset($pin);
    same([], elsewhere(fn() => $db->names($pdo)));
});
?>
--EXPECT--
queries overlap, up to the maximum
waiters are served in arrival order
a call returns it, and the last statement does
a statement outlives its coroutine and its PDO
a statement in a cycle returns it when collected
an unread unbuffered result does not reach the next user
a transaction is its coroutine's own
a transaction is rolled back when its coroutine ends, throws or is cancelled
so is one that failed halfway
savepoints work beside another coroutine's transaction
a statement of another coroutine does not escape the caller's transaction
transactions that write and wait both commit
a cancelled waiter leaves the line
