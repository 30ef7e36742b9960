<?php

use function Async\await;

require_once __DIR__ . '/../drivers/suite.inc';

/** One kind of database, with a fresh table: `id` counts up by itself, and `name` is text. */
final class Database
{
    public $dsn;
    public $user = null;
    public $table;
    /** An unpooled connection. */
    public $outside;
    private $file;

    public function __construct(public $kind)
    {
        $this->table = 't' . bin2hex(random_bytes(6));
        $this->dsn = match ($kind) {
            'mysql' => 'mysql:host=127.0.0.1;dbname=test;port=' . port('mariadb direct'),
            'pgsql' => 'pgsql:' . postgres_dsn(port('postgres direct')),
            'sqlite' => 'sqlite:' . $this->file = tempnam(sys_get_temp_dir(), 'async'),
        };
        $this->user = $this->pick('root', null, null);
        $this->outside = new PDO($this->dsn, $this->user);
        $id = $this->pick('int AUTO_INCREMENT', 'serial', 'integer');
        $this->outside->exec("CREATE TABLE $this->table (id $id PRIMARY KEY, name text)");
    }

    public function __destruct()
    {
        $this->file && unlink($this->file);
    }

    public function pick($mysql, $pgsql, $sqlite = null)
    {
        return ${$this->kind};
    }

    public function pooled($max = 4, $options = [], $class = PDO::class)
    {
        return new $class($this->dsn, $this->user, null, $options + [PDO::ATTR_POOL_ENABLED => true, PDO::ATTR_POOL_MAX => $max]);
    }

    public function insert($pdo, $name)
    {
        return $pdo->exec("INSERT INTO $this->table (name) VALUES ('$name')");
    }

    /** The committed names, unless a connection is given. */
    public function names($pdo = null)
    {
        return ($pdo ?? $this->outside)->query("SELECT name FROM $this->table ORDER BY id")->fetchAll(PDO::FETCH_COLUMN);
    }

    public function connectionId($pdo)
    {
        return first_value($pdo, $this->pick('SELECT CONNECTION_ID()', 'SELECT pg_backend_pid()'));
    }

    public function kill($id)
    {
        $this->outside->query($this->pick("KILL $id", "SELECT pg_terminate_backend($id)"));
        $list = $this->pick('information_schema.processlist WHERE id', 'pg_stat_activity WHERE pid');
        until(fn() => !first_value($this->outside, "SELECT count(*) FROM $list = $id"));
    }

    /** SQL that answers with the text after so long. */
    public function slowly($milliseconds, $text)
    {
        $seconds = slowed($milliseconds) / 1000;
        return $this->pick("SELECT '$text', SLEEP($seconds)", "SELECT '$text', pg_sleep($seconds)");
    }

    /** SQL that gives one setting of the session a number, and SQL that reads it. */
    public function setting($number)
    {
        return $this->pick(
            ["SET SESSION max_error_count = $number", 'SELECT @@max_error_count'],
            ["SET geqo_threshold = $number", 'SHOW geqo_threshold'],
            ["PRAGMA cache_size = $number", 'PRAGMA cache_size'],
        );
    }
}

const SERVERS = ['mysql', 'pgsql'];

/** Prints the title, and a line for each database that fails the scenario or warns in it. */
function each_database($title, $scenario, $kinds = ['mysql', 'pgsql', 'sqlite'])
{
    echo "$title\n";
    foreach (array_intersect($kinds, PDO::getAvailableDrivers()) as $kind) {
        run_scenario($kind, $scenario, [new Database($kind)]);
    }
}

function first_value($pdo, $sql)
{
    return $pdo->query($sql)->fetchColumn();
}

/** Runs the action in a coroutine of its own, to its end. */
function elsewhere($action)
{
    return await(Async\spawn($action));
}

/** Runs the action on so many connections of the pool at once. */
function on_connections($pdo, $count, $action)
{
    $holders = 0;
    $hold = function () use ($pdo, $count, $action, &$holders) {
        $pin = $pdo->prepare('SELECT 1');
        $holders++;
        until(function () use (&$holders, $count) {
            return $holders === $count;
        });
        return $action();
    };
    return Async\await_all_or_fail(array_map(fn() => Async\spawn($hold), range(1, $count)));
}

function until($condition)
{
    while (!$condition()) {
        Async\delay(2);
    }
}

function refused($action, $words = '', $class = PDOException::class)
{
    $outcome = outcome($action);
    check($outcome instanceof $class && str_contains($outcome->getMessage(), $words), "$class with \"$words\"", $outcome);
}
