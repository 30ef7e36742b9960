--TEST--
A PostgreSQL query that exit() cancels is stopped at the server too
--FILE--
<?php
use function Async\delay;

require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';
require __DIR__ . '/../support/child.inc';

/** Another PHP exits while the server sleeps in its query. Returns the milliseconds that its exit took. */
function exit_in_a_query($driver, $peer)
{
    $given = var_export([__DIR__ . '/drivers.inc', $driver->extension, $peer], true);
    [$output, $status] = capture_php("[\$table, \$extension, \$peer] = $given;" . <<<'PHP'
        require $table;
        $driver = current(array_filter(drivers(), fn($driver) => $driver->extension === $extension));
        [$handle, $observer] = [$driver->connect($peer), $driver->connect('postgres direct')];
        $backend = $driver->sql($handle, 'SELECT pg_backend_pid()');
        spawn($driver->sql, $handle, 'SELECT pg_sleep(60)');
        while ($driver->sql($observer, "SELECT wait_event FROM pg_stat_activity WHERE pid = $backend") !== 'PgSleep') {
            delay(5);
        }
        echo $backend, ' ', hrtime(true);
        exit(3);
        PHP);
    $ended = hrtime(true);
    check($status === 3 && preg_match('/^(\d+) (\d+)$/D', $output, $match), 'a quiet exit', $status, $output);
    [, $backend, $exited] = $match;

    // A server that sleeps does not notice that its client has gone, so only a cancel request ends this loop.
    $observer = $driver->connect('postgres direct');
    while ($driver->sql($observer, "SELECT count(*) FROM pg_stat_activity WHERE pid = $backend")) {
        delay(10);
    }
    return ($ended - $exited) / 1e6;
}

$isPostgres = fn($driver) => $driver->sql && $driver->server === 'postgres';
each_driver('the query stops', fn($driver) => exit_in_a_query($driver, 'postgres direct'), $isPostgres);

// This proxy holds each new connection up for 300 ms, the cancel request's too.
each_driver('the process stays until the server has the request', function ($driver) {
    $took = exit_in_a_query($driver, 'postgres late');
    check($took >= 300, 'it to wait', $took);
}, $isPostgres);
?>
--EXPECT--
the query stops
the process stays until the server has the request
