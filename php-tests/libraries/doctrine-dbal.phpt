--TEST--
Doctrine DBAL over a pooled PDO
--EXTENSIONS--
pdo
--SKIPIF--
<?php require __DIR__ . '/libraries.inc'; skip_without('Doctrine/DBAL'); ?>
--FILE--
<?php
use Doctrine\DBAL\{Connection, Driver as DbalDriver, DriverManager};

require __DIR__ . '/../drivers/drivers.inc';
require __DIR__ . '/../pdo-pool/databases.inc';
require __DIR__ . '/libraries.inc';
require __DIR__ . '/frameworks.inc';
require 'Doctrine/DBAL/autoload.php';

function configured($db)
{
    $connection = DriverManager::getConnection([
        'driver' => "pdo_$db->kind",
        'host' => '127.0.0.1',
        'port' => port($db->pick('mariadb direct', 'postgres direct', 'postgres direct')),
        'dbname' => $db->pick('test', 'postgres'),
        'path' => substr($db->dsn, strlen('sqlite:')),
        'user' => $db->pick('root', 'postgres', ''),
        'charset' => 'latin1',
        'driverOptions' => [PDO::ATTR_POOL_ENABLED => true, PDO::ATTR_POOL_MAX => 3],
    ]);
    $connection->getNativeConnection();
    return $connection;
}

/** Another object over the same PDO. */
function sibling_of($connection)
{
    $driver = new class ($connection->getDriver(), $connection->getNativeConnection()) extends DbalDriver\Middleware\AbstractDriverMiddleware {
        public function __construct($driver, private $pdo)
        {
            parent::__construct($driver);
        }

        public function connect(array $params): DbalDriver\Connection
        {
            return new DbalDriver\PDO\Connection($this->pdo);
        }
    };
    $sibling = new Connection([], $driver);
    $sibling->setNestTransactionsWithSavepoints(true);
    return $sibling;
}

function inserter($db)
{
    return fn($connection, $name) => $connection->insert($db->table, ['name' => $name]) ? $connection->lastInsertId() : null;
}

each_database('what it sets up reaches every connection', function ($db) {
    $connection = configured($db);
    // Before version 4, DBAL defines this function itself.
    if ($db->kind === 'sqlite' && !class_exists(DbalDriver\API\SQLite\UserDefinedFunctions::class)) {
        $connection->getNativeConnection()->sqliteCreateFunction('locate', fn($text, $part) => strpos($text, $part) + 1);
    }
    $read = $db->pick('SELECT @@character_set_client', 'SHOW client_encoding', "SELECT locate('ab', 'b')");
    $answers = on_connections($connection->getNativeConnection(), 3, fn() => $connection->fetchOne($read));
    same(array_fill(0, 3, $db->pick('latin1', 'LATIN1', 2)), $answers);
});

each_database('coroutines share the object outside transactions', function ($db) {
    $connection = configured($db);
    same(array_map(fn($n) => "n$n", range(0, 11)), await_each(start_many(12, function ($n) use ($db, $connection) {
        return $connection->fetchOne("SELECT name FROM $db->table WHERE id = ?", [inserter($db)($connection, "n$n")]);
    })));
});

each_database('an object for each coroutine', function ($db) {
    $first = configured($db);
    check_own_objects($db, fn() => sibling_of($first), inserter($db));
}, SERVERS);

each_database('transactions on a shared object give an error, and no wrong data: with savepoints', function ($db) {
    check_shared_object($db, sibling_of(configured($db)), inserter($db));
});

each_database('and as by default, which is without them before version 4', function ($db) {
    check_shared_object($db, configured($db), inserter($db));
}, SERVERS);
?>
--EXPECT--
what it sets up reaches every connection
coroutines share the object outside transactions
an object for each coroutine
transactions on a shared object give an error, and no wrong data: with savepoints
and as by default, which is without them before version 4
