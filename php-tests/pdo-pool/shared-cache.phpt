--TEST--
SQLite connections that share a cache do not deadlock when a function of one waits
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
?>
--EXPECT--
rows: [1,2] [1,2]
status 0
