--TEST--
The example queue worker books each job once, across SIGTERM and a crash
--EXTENSIONS--
pdo_pgsql
redis
--FILE--
<?php
require __DIR__ . '/examples.inc';
require __DIR__ . '/../drivers/drivers.inc';

[$dsn, $pdo] = create_schema('CREATE TABLE accounts (id integer PRIMARY KEY, cents integer);
    CREATE TABLE payments (id integer PRIMARY KEY); INSERT INTO accounts VALUES (1, 0), (2, 0)');
$redis = new Redis();
$redis->connect('127.0.0.1', port('redis direct'));
$queue = uniqid('payments');
$environment = ['DATABASE_DSN' => $dsn, 'REDIS_HOST' => '127.0.0.1', 'REDIS_PORT' => port('redis direct')];
$start = fn() => start_example('queue-worker', [], $environment + ['QUEUE' => $queue, 'WORKER' => 'w']);
$lengths = fn() => array_map($redis->lLen(...), [$queue, "$queue:taken:w", "$queue:failed"]);
$report = fn($label) => show(
    "$label: queued, taken and failed; payments and cents",
    $lengths(),
    $pdo->query('SELECT (SELECT count(*) FROM payments), sum(cents) FROM accounts')->fetch(PDO::FETCH_NUM),
);

foreach ([...range(1, 100), 50] as $id) {
    $redis->lPush($queue, json_encode(['id' => $id, 'account' => $id % 2 + 1, 'cents' => $id]));
}
$redis->lPush($queue, '{"id":101,"account":9,"cents":1}', 'nonsense');

foreach (['SIGTERM' => SIGTERM, 'SIGKILL' => SIGKILL] as $name => $signal) {
    // The signal finds eight transactions open.
    $pdo->exec('BEGIN; LOCK accounts');
    $worker = $start();
    wait_for_blocked($pdo, 8);
    $worker->signal($signal);
    usleep(100_000);
    $pdo->exec('COMMIT');
    echo "status {$worker->wait()}\n", $worker->output();
    $report($name);
}

$worker = $start();
wait_until(fn() => $lengths() === [0, 0, 2], fn() => json_encode($lengths()) . $worker->output());
$worker->signal(SIGTERM);
echo "status {$worker->wait()}\n";
$lines = explode("\n", trim($worker->output()));
sort($lines);
echo implode("\n", $lines), "\n";
$report('restart');
?>
--EXPECT--
status 0
SIGTERM: queued, taken and failed; payments and cents: [95,0,0] [8,36]
status -9
SIGKILL: queued, taken and failed; payments and cents: [87,8,0] [8,36]
status 0
Failed: nonsense: Syntax error
Failed: {"id":101,"account":9,"cents":1}: There is no account 9
restart: queued, taken and failed; payments and cents: [0,0,2] [100,5050]
