--TEST--
Coroutines with Predis never get another's reply
--SKIPIF--
<?php require __DIR__ . '/libraries.inc'; skip_without('Predis'); ?>
--FILE--
<?php
use function Async\{await, delay};

require __DIR__ . '/../drivers/drivers.inc';
require __DIR__ . '/../drivers/suite.inc';
require __DIR__ . '/libraries.inc';
require 'Predis/autoload.php';

function connect()
{
    $client = new Predis\Client(['host' => '127.0.0.1', 'port' => port('redis')]);
    $client->connect();
    return $client;
}

scenario('a client each: a blocking pop waits for a later push', function () {
    $key = uniqid();
    $popper = start(fn() => connect()->blpop([$key], 5));
    delay(30);
    connect()->rpush($key, ['job']);
    same([$key, 'job'], await($popper));
});

scenario('a pool of clients', function () {
    $pool = new Async\Pool(factory: connect(...), max: 3);
    same(array_map(strval(...), range(0, 19)), await_each(start_many(20, function ($n) use ($pool) {
        $client = $pool->acquire();
        try {
            return $client->echo($n);
        } finally {
            $pool->release($client);
        }
    })));
});

scenario('after a cancelled call, the next gets its own answer or an error, and then it reconnects', function () {
    foreach ([0, 200] as $pause) {
        $client = connect();
        cancel_while_waiting(fn() => $client->echo(slow(150, 'stale')), 20);
        delay(slowed($pause));
        check_own_answer(await(start(fn() => @$client->echo('next'))), 'next');
        same('last', await(start(fn() => $client->echo('last'))));
    }
});

scenario('one client shared by mistake', function () {
    $client = connect();
    $calls = fn($n) => array_map(fn($round) => [outcome(fn() => @$client->echo("$n.$round")), "$n.$round", delay($n % 3)], range(0, 9));
    foreach (array_merge(...await_each(start_many(10, $calls))) as [$outcome, $text]) {
        check_own_answer($outcome, $text);
    }
});
?>
--EXPECT--
a client each: a blocking pop waits for a later push
a pool of clients
after a cancelled call, the next gets its own answer or an error, and then it reconnects
one client shared by mistake
