--TEST--
SQLite connections that share a cache do not deadlock when one of them waits
--EXTENSIONS--
pdo_sqlite
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    [$first, $second] = [new PDO($dsn = 'sqlite:file:both?mode=memory&cache=shared'), new PDO($dsn)];
    $first->exec('CREATE TABLE t (x); INSERT INTO t VALUES (1), (2)');
    @$first->sqliteCreateFunction('slow', fn($x) => delay(10) ?? $x);
    $read = fn($pdo, $column) => array_column(iterator_to_array($pdo->query("SELECT $column AS x FROM t")), 'x');
    show('rows', ...Async\await_all_or_fail([spawn($read, $first, 'slow(x)'), spawn($read, $second, 'x')]));
    PHP);

// Neither of these names the shared cache in its data source.
run_php(<<<'PHP'
    $holder = new PDO('sqlite:' . $file = tempnam(sys_get_temp_dir(), 'async'));
    $holder->exec('CREATE TABLE t (x)');
    [$openFlags, $readWriteAndShared] = [1000, 0x20002];
    $ways = [
        'by a flag' => fn() => new PDO("sqlite:$file", options: [$openFlags => $readWriteAndShared]),
        'attached' => fn() => [$pdo = new PDO('sqlite::memory:'), $pdo->exec("ATTACH 'file:$file?cache=shared' AS o")][0],
    ];
    foreach ($ways as $way => $open) {
        $connections = [$open(), $open()];
        $holder->exec('BEGIN EXCLUSIVE');
        $inserts = array_map(fn($pdo) => spawn($pdo->exec(...), 'INSERT INTO t VALUES (1)'), $connections);
        delay(50);
        $holder->exec('COMMIT');
        show($way, ...Async\await_all_or_fail($inserts));
    }
    unlink($file);
    PHP);

$prelude = <<<'PHP'
    $open = fn() => new PDO('sqlite:file:both?mode=memory', options: [1000 => 0x20046]);
    [$first, $second] = [$open(), $open()];
    $first->exec('CREATE TABLE t (x); INSERT INTO t VALUES (1)');
    $readElsewhere = fn() => await(spawn(fn() => $second->query('SELECT x FROM t')->fetchColumn()));
    PHP;
run_php($prelude . <<<'PHP'
    @$first->sqliteCreateFunction('circle', $readElsewhere);
    $first->query('SELECT circle() FROM t');
    PHP);
run_php($prelude . <<<'PHP'
    $channel = new Async\Channel(noProducerTimeout: 60_000);
    @$first->sqliteCreateFunction('soft', fn() => outcome($channel->recv(...))->reason->name);
    $holder = spawn(fn() => $first->query('SELECT soft() FROM t')->fetchColumn());
    show('a soft timeout ends the wait', $readElsewhere(), await($holder));
    PHP);
run_php($prelude . <<<'PHP'
    @$first->sqliteCreateFunction('slow', fn() => delay(60_000));
    spawn($first->query(...), 'SELECT slow() FROM t');
    suspend();
    register_shutdown_function(fn() => show('its holder is gone', $second->query('SELECT x FROM t')->fetchColumn()));
    eval('class A {} class A {}');
    PHP);
run_php($prelude . <<<'PHP'
    @$first->sqliteCreateFunction('slow', fn() => delay(60_000));
    spawn($first->query(...), 'SELECT slow() FROM t');
    suspend();
    register_shutdown_function(fn() => show('also for a new coroutine', $readElsewhere()));
    eval('class A {} class A {}');
    PHP);
run_php($prelude . <<<'PHP'
    [$queries, $isServed] = [0, false];
    @$first->sqliteCreateFunction('slow', fn() => delay(1));
    spawn(function () use ($first, &$queries, &$isServed) {
        while (!$isServed && ++$queries < 1000) $first->query('SELECT slow() FROM t')->fetchAll();
    });
    suspend();
    $isServed = $readElsewhere();
    show('a busy holder lets a waiter in', $queries < 100);
    PHP);
run_php($prelude . <<<'PHP'
    @$first->sqliteCreateFunction('slow', fn() => delay(10));
    @$second->sqliteCreateFunction('guard', function () use ($first) {
        $other = spawn(fn() => $first->query('SELECT x FROM t')->fetchAll());
        delay(50);
        show('the last waiter holds the lock', !$other->isCompleted());
    });
    $statement = $second->prepare('SELECT guard() FROM t');
    spawn(fn() => $first->query('SELECT slow() FROM t')->fetchAll());
    suspend();
    $statement->execute();
    PHP);
?>
--EXPECTF--
rows: [1,2] [1,2]
status 0
by a flag: 1 1
attached: 1 1
status 0
Fatal error: A library needs a lock whose holder cannot go on
status 255
a soft timeout ends the wait: 1 "DEADLOCK"
status 0
Fatal error: Cannot %s class A%s
its holder is gone: 1
status 255
Fatal error: Cannot %s class A%s
also for a new coroutine: 1
status 255
a busy holder lets a waiter in: true
status 0
the last waiter holds the lock: true
status 0
