--TEST--
Opening a persistent connection that another coroutine is using disturbs neither
--FILE--
<?php
require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';

each_driver('persistent objects share one connection', function ($driver) {
    $ask = fn($text) => start(fn() => $driver->echo(match ($driver->extension) {
        'pdo_pgsql' => new PDO('pgsql:' . postgres_dsn(port('postgres')), options: [PDO::ATTR_PERSISTENT => true]),
        'pdo_mysql' => new PDO('mysql:host=127.0.0.1;port=' . port('mariadb'), 'root', '', [PDO::ATTR_PERSISTENT => true]),
        'mysqli' => new mysqli('p:127.0.0.1', 'root', '', 'test', port('mariadb')),
        'pgsql' => pg_pconnect(postgres_dsn(port('postgres'))),
        'redis' => [$redis = new Redis(), $redis->pconnect('127.0.0.1', port('redis'))][0],
        'memcached' => [$cache = new Memcached('kept'), $cache->getServerList() || $cache->addServer('127.0.0.1', port('memcached'))][0],
    }, $text));
    // The first round opens the connection, the second finds it.
    foreach ([1, 2] as $round) {
        same([slow(20), 'second', 'third'], await_each(array_map($ask, [slow(20), 'second', 'third'])));
    }
}, named('pdo_pgsql', 'pdo_mysql', 'mysqli', 'pgsql', 'redis', 'memcached'));

each_driver("one of two links is dropped during the other's query", function ($driver) {
    $dsn = postgres_dsn(port('postgres')) . ' application_name=dropped';
    [$dropped, $kept] = [pg_pconnect($dsn), pg_pconnect($dsn)];
    $query = start(fn() => $driver->echo($kept, slow(40)));
    Async\delay(slowed(10));
    unset($dropped);
    same(slow(40), Async\await($query));
}, named('pgsql'));
?>
--EXPECT--
persistent objects share one connection
one of two links is dropped during the other's query
