--TEST--
A pooled PDO and its subclasses answer as a plain one does
--FILE--
<?php
require __DIR__ . '/../drivers/drivers.inc';
require __DIR__ . '/databases.inc';

class Counting extends PDO
{
    public $queries = 0;
    public static $lives = [0, 0];

    public function __construct($dsn, $user, $password, $options)
    {
        parent::__construct($dsn, $user, $password, $options);
        self::$lives[0]++;
        $this->setAttribute(PDO::ATTR_STATEMENT_CLASS, [OwnedStatement::class, [$this]]);
    }

    public function __destruct()
    {
        self::$lives[1]++;
    }

    public function query(string $query, ?int $fetchMode = null, mixed ...$arguments): PDOStatement|false
    {
        $this->queries++;
        return parent::query($query, $fetchMode, ...$arguments);
    }

    public function __call($name, $arguments)
    {
        return "magic $name";
    }
}

class OwnedStatement extends PDOStatement
{
    protected function __construct(public $owner)
    {
    }

    public function __destruct()
    {
    }
}

each_database('a subclass is constructed and destroyed once, and its methods run once a call', function ($db) {
    Counting::$lives = [0, 0];
    $pdo = $db->pooled(3, class: Counting::class);
    same([true, true, true], on_connections($pdo, 3, fn() => $pdo->query('SELECT 1')->owner === $pdo));
    same([3, 0, 'magic other'], [$pdo->queries, $pdo->getPool()->activeCount(), $pdo->other()]);
    unset($pdo);
    gc_collect_cycles();
    same([1, 1], Counting::$lives);
});

class OwnPdo extends PDO
{
}

each_database('PDO::connect() gives the driver\'s class', function ($db) {
    $pdo = PDO::connect($db->dsn, $db->user, options: [PDO::ATTR_POOL_ENABLED => true]);
    same(['Pdo\\' . ucfirst($db->kind), [1, 1]], [$pdo::class, on_connections($pdo, 2, fn() => first_value($pdo, 'SELECT 1'))]);
}, PHP_VERSION_ID >= 80400 ? ['mysql', 'pgsql', 'sqlite'] : []);

each_database('the class must suit the driver', function ($db) {
    $opens = [
        fn($class, $options) => $class::connect($db->dsn, $db->user, options: $options)::class,
        fn($class, $options) => (new $class($db->dsn, $db->user, options: $options))::class,
    ];
    foreach (array_filter([PDO::class, OwnPdo::class, Pdo\Pgsql::class, Pdo\Sqlite::class], class_exists(...)) as $class) {
        foreach ($opens as $open) {
            $describe = fn($options) => describe(outcome(fn() => $open($class, $options)));
            same($describe([]), $describe([PDO::ATTR_POOL_ENABLED => true]));
        }
    }
}, PHP_VERSION_ID >= 80400 ? ['mysql', 'pgsql', 'sqlite'] : []);

each_database('results and errors', function ($db) {
    $calls = [
        fn($pdo) => $pdo->query("SELECT 'a', 'b'", PDO::FETCH_COLUMN, 1)->fetchAll(),
        fn($pdo) => $pdo->query(fetchMode: PDO::FETCH_NUM, query: 'SELECT 1')->fetch(),
        fn($pdo) => iterator_to_array($pdo->query('SELECT 1 AS a')),
        fn($pdo) => $pdo->query('SELECT 1 AS a')->fetch(PDO::FETCH_LAZY)->a,
        fn($pdo) => $pdo->prepare(query: 'SELECT 1')->queryString,
        fn($pdo) => array_map($pdo->quote(...), ["it's", '']),
        fn($pdo) => (new ReflectionMethod($pdo, 'exec'))->invoke($pdo, "DELETE FROM $db->table"),
        fn($pdo) => array_map($pdo->getAttribute(...), [PDO::ATTR_SERVER_VERSION, PDO::ATTR_ERRMODE, PDO::ATTR_PERSISTENT]),
        fn($pdo) => $pdo->getAttribute(12345),
        fn($pdo) => $pdo->getAttribute('text'),
        fn($pdo) => $pdo->query(''),
        fn($pdo) => $pdo->query([]),
        fn($pdo) => $pdo->exec(),
        fn($pdo) => $pdo->inTransaction(1),
        fn($pdo) => $pdo->lastInsertId([]),
        fn($pdo) => $pdo->exec('SELECT missing'),
        fn($pdo) => $pdo->commit(),
        fn($pdo) => [$pdo->beginTransaction(), describe(outcome($pdo->beginTransaction(...))), $pdo->rollBack()],
        fn($pdo) => $pdo->missing(),
        fn($pdo) => clone $pdo,
        fn($pdo) => serialize($pdo),
        fn($pdo) => print_r($pdo, true),
    ];
    $pooled = $db->pooled();
    $answers = fn($pdo) => array_map(fn($call) => describe(outcome(fn() => $call($pdo))), $calls);
    same([], array_diff_assoc($answers($pooled), $answers($db->outside)));
});

each_database('PostgreSQL\'s own methods', function ($db) {
    [$class, $prefix] = PHP_VERSION_ID < 80400 ? [PDO::class, 'pgsql'] : [Pdo\Pgsql::class, ''];
    $pdo = $db->pooled(2, class: $class);
    $pdo->{"{$prefix}CopyFromArray"}($db->table, ["1\ta"]);
    same(["1\ta\n"], $pdo->{"{$prefix}CopyToArray"}($db->table));
    $pdo->exec("LISTEN $db->table");
    elsewhere(fn() => $pdo->exec("NOTIFY $db->table, 'news'"));
    same('news', $pdo->{"{$prefix}GetNotify"}(PDO::FETCH_ASSOC, 2000)['payload']);
    $pdo->beginTransaction();
    $stream = $pdo->{"{$prefix}LobOpen"}($pdo->{"{$prefix}LobCreate"}(), 'w+');
    fwrite($stream, 'large');
    same('large', stream_get_contents($stream, offset: 0));
}, ['pgsql']);
?>
--EXPECT--
a subclass is constructed and destroyed once, and its methods run once a call
PDO::connect() gives the driver's class
the class must suit the driver
results and errors
PostgreSQL's own methods
