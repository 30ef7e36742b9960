--TEST--
Laravel's database component over a pooled PDO
--EXTENSIONS--
pdo
--SKIPIF--
<?php require __DIR__ . '/libraries.inc'; skip_without('Illuminate/Database'); ?>
--FILE--
<?php
use Illuminate\Database\Capsule\Manager;

require __DIR__ . '/../drivers/drivers.inc';
require __DIR__ . '/../pdo-pool/databases.inc';
require __DIR__ . '/libraries.inc';
require __DIR__ . '/frameworks.inc';
require 'Illuminate/Database/autoload.php';

/** The connection that Laravel makes from its usual configuration. */
function configured($db)
{
    $manager = new Manager();
    $manager->addConnection([
        'driver' => $db->kind,
        'host' => '127.0.0.1',
        'port' => port($db->pick('mariadb direct', 'postgres direct', 'postgres direct')),
        'database' => $db->pick('test', 'postgres', substr($db->dsn, strlen('sqlite:'))),
        'username' => $db->pick('root', 'postgres'),
        'password' => '',
        'charset' => 'utf8',
        'timezone' => $db->pick('+03:00', 'Asia/Tokyo'),
        'strict' => true,
        'foreign_key_constraints' => true,
        'options' => [PDO::ATTR_POOL_ENABLED => true, PDO::ATTR_POOL_MAX => 3, PDO::ATTR_POOL_STMT_CACHE_SIZE => 8],
    ]);
    return $manager->getConnection();
}

function inserter($db)
{
    return fn($connection, $name) => $connection->table($db->table)->insertGetId(['name' => $name]);
}

each_database('the settings that it sends reach every connection', function ($db) {
    $pdo = configured($db)->getPdo();
    $read = $db->pick('SELECT @@time_zone', 'SHOW timezone', 'PRAGMA foreign_keys');
    same(array_fill(0, 3, $db->pick('+03:00', 'Asia/Tokyo', 1)), on_connections($pdo, 3, fn() => first_value($pdo, $read)));
    same(0, $pdo->getPool()->activeCount());
});

each_database('coroutines share the object outside transactions', function ($db) {
    $connection = configured($db);
    $connection->getPdo();
    same(array_map(fn($n) => "n$n", range(0, 11)), await_each(start_many(12, function ($n) use ($db, $connection) {
        return $connection->table($db->table)->where('id', inserter($db)($connection, "n$n"))->value('name');
    })));
});

each_database('an object for each coroutine', function ($db) {
    $first = configured($db);
    $pdo = $first->getPdo();
    check_own_objects($db, fn() => new $first($pdo), inserter($db));
}, SERVERS);

each_database('transactions on a shared object give an error, and no wrong data', function ($db) {
    $connection = configured($db);
    $connection->getPdo();
    check_shared_object($db, $connection, inserter($db));
});
?>
--EXPECT--
the settings that it sends reach every connection
coroutines share the object outside transactions
an object for each coroutine
transactions on a shared object give an error, and no wrong data
