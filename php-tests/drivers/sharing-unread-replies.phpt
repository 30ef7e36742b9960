--TEST--
Unbuffered results, sent queries and Redis' modes hold the connection; statements may be dropped at any time
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';

const ROWS = "SELECT 'a' UNION SELECT 'b' UNION SELECT 'c'";

/** By extension and name: the first half of an exchange, which returns the second half, which returns a, b, c. */
$holds = [
    'pdo_mysql' => ['unbuffered' => function ($pdo) {
        $pdo->setAttribute(buffered_query_attribute(), false);
        $rows = $pdo->query(ROWS);
        return fn() => array_column(iterator_to_array($rows), 0);
    }, 'several results' => function ($pdo) {
        $rows = $pdo->query("SELECT 'a'; SELECT 'b'; SELECT 'c'");
        return fn() => [$rows->fetchColumn(), [$rows->nextRowset(), $rows->fetchColumn()][1], [$rows->nextRowset(), $rows->fetchColumn()][1]];
    }],
    'mysqli' => ['unbuffered' => function ($link) {
        $rows = $link->query(ROWS, MYSQLI_USE_RESULT);
        return fn() => array_column(iterator_to_array($rows), 'a');
    }, 'statement' => function ($link) {
        ($statement = $link->prepare(ROWS))->execute();
        return fn() => array_column($statement->get_result()->fetch_all(), 0);
    }, 'async' => function ($link) {
        $link->query(ROWS, MYSQLI_ASYNC);
        return function () use ($link) {
            [$read, $error, $reject] = [[$link], [], []];
            mysqli_poll($read, $error, $reject, 5);
            return array_column($link->reap_async_query()->fetch_all(), 0);
        };
    }, 'multi_query' => function ($link) {
        $link->multi_query("SELECT 'a'; SELECT 'b'; SELECT 'c'");
        return fn() => array_map(fn() => [$link->store_result()->fetch_column(), $link->next_result()][0], [1, 2, 3]);
    }],
    'pgsql' => ['sent' => function ($link) {
        pg_send_query($link, ROWS . ' ORDER BY 1');
        return fn() => [pg_fetch_all_columns(pg_get_result($link)), pg_get_result($link)][0];
    }],
    'redis' => ['multi' => function ($redis) {
        $redis->multi()->echo('a');
        return fn() => $redis->echo('b')->echo('c')->exec();
    }, 'pipeline' => function ($redis) {
        $redis->pipeline()->echo('a');
        return fn() => $redis->echo('b')->echo('c')->exec();
    }, 'watch' => function ($redis) {
        $redis->watch('watched');
        return fn() => $redis->multi()->echo('a')->echo('b')->echo('c')->exec();
    }],
];

function each_hold($title, $scenario)
{
    global $holds;
    each_driver($title, function ($driver) use ($holds, $scenario) {
        foreach ($holds[$driver->extension] as $name => $begin) {
            $failure = outcome(fn() => $scenario($driver, $driver->connect(), $begin));
            echo $failure ? "  $driver->extension, $name: " . describe($failure) . "\n" : '';
        }
    }, fn($driver) => isset($holds[$driver->extension]) && ($driver->sql || $driver->server === 'redis'));
}

each_hold('a stranger waits until the holder has read all', function ($driver, $handle, $begin) {
    $begun = new Async\Channel(1);
    $stranger = start(fn() => $driver->echo($handle, $begun->recv()));
    $finish = $begin($handle);
    $begun->send('stranger');
    delay(slowed(15));
    same(false, $stranger->isCompleted());
    same(['a', 'b', 'c'], $finish());
    same('stranger', await($stranger));
});

each_hold('a holder that ends halfway leaves a usable connection', function ($driver, $handle, $begin) {
    $holder = spawn(function () use ($handle, $begin) {
        $finish = $begin($handle);
        delay(5);
    });
    $stranger = start(fn() => $driver->echo($handle, 'stranger'));
    await($holder);
    same('stranger', await($stranger));
});

each_driver("a statement is dropped during another coroutine's query", function ($driver) {
    $handle = $driver->connect();
    $handle instanceof PDO && $handle->setAttribute(PDO::ATTR_EMULATE_PREPARES, false);
    $statement = $handle->prepare('SELECT 1');
    $statement->execute();
    $handle instanceof PDO ? $statement->fetchAll() : $statement->get_result();
    $other = start(fn() => $driver->echo($handle, slow(30)));
    delay(slowed(10));
    unset($statement);
    same(slow(30), await($other));
    same('later', $driver->echo($handle, 'later'));
}, named('pdo_mysql', 'pdo_pgsql', 'mysqli'));

each_driver('pg_connect gives both coroutines one link, which is also the default', function () {
    $ask = fn($text) => start(function () use ($text) {
        $link = pg_connect(postgres_dsn(port('postgres')));
        return [pg_fetch_row(pg_query($link, "SELECT '$text'"))[0], pg_fetch_row(@pg_query("SELECT '$text'"))[0]];
    });
    same([[slow(20), slow(20)], ['second', 'second']], await_each([$ask(slow(20)), $ask('second')]));
}, named('pgsql'));
?>
--EXPECT--
a stranger waits until the holder has read all
a holder that ends halfway leaves a usable connection
a statement is dropped during another coroutine's query
pg_connect gives both coroutines one link, which is also the default
