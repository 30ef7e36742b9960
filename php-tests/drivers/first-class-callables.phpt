--TEST--
A driver's functions and methods take turns however they are called
--FILE--
<?php
use function Async\spawn;

require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';

each_driver('as a closure, by name, through reflection and from a subclass', function ($driver) {
    $dsn = $driver->server === 'postgres' ? 'pgsql:' . postgres_dsn(port('postgres')) : 'mysql:host=127.0.0.1;port=' . port('mariadb');
    $pdo = new class ($dsn, $driver->server === 'postgres' ? null : 'root') extends PDO {
    };
    $method = new ReflectionMethod(PDO::class, 'query');
    $ways = [$pdo->query(...), [$pdo, 'query'], $method->getClosure($pdo), fn($sql) => $method->invoke($pdo, $sql)];
    $texts = array_map(fn($n) => slow(10, "text$n"), array_keys($ways));
    $statements = await_each(array_map(fn($way, $text) => spawn($way, "SELECT '$text' AS said"), $ways, $texts));
    same($texts, array_map(fn($statement) => $statement->fetchColumn(), $statements));
}, fn($driver) => $driver->sql && str_starts_with($driver->extension, 'pdo'));
?>
--EXPECT--
as a closure, by name, through reflection and from a subclass
