<?php

require_once __DIR__ . '/../servers/process.inc';

// The examples' curl must reach the tests' servers directly.
putenv('no_proxy=*');

function example_path($name)
{
    return dirname(__DIR__, 2) . "/examples/$name.php";
}

function start_example($name, $arguments = [], $environment = [], $settings = [])
{
    $options = ['-d', 'display_errors=1', '-d', 'log_errors=0', '-d', 'error_reporting=E_ALL'];
    foreach ($settings as $setting) {
        array_push($options, '-d', $setting);
    }
    return new Process([PHP_BINARY, ...$options, example_path($name), ...$arguments], $environment);
}

/** Makes a PostgreSQL schema with these tables. Returns its DSN and a connection. The test must load drivers.inc. */
function create_schema($tables)
{
    $schema = uniqid('example');
    $pdo = new PDO($dsn = 'pgsql:' . postgres_dsn(port('postgres direct')) . " options=-csearch_path=$schema");
    $pdo->exec("CREATE SCHEMA $schema; $tables");
    return [$dsn, $pdo];
}

/** Waits until that many connections are held up by a lock of this one. */
function wait_for_blocked($pdo, $count)
{
    $sql = 'SELECT count(*) FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))';
    $blocked = fn() => $pdo->query($sql)->fetchColumn();
    wait_until(fn() => $blocked() === $count, fn() => "{$blocked()} connections wait, not $count");
}
