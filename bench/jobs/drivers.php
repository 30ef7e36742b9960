<?php

// Ordinary blocking PHP code. A peer takes part where it has a hook for that call.

declare(strict_types=1);

namespace Bench;

// Each client makes its call from `$prepare`, and then repeats it.
$clients = static fn(int $count, \Closure $prepare): \Closure
    => static fn(Runtime $runtime, int $size): mixed => $runtime->together(
        $count,
        static function () use ($prepare, $size, $count): void {
            for ($call = $prepare(), $i = 0; $i < $size; $i += $count) {
                $call() || throw new \LogicException('A call gave a wrong result');
            }
        },
    );

$query = static fn(\PDO $pdo): \Closure => static fn(): bool => $pdo->query('SELECT 1')->fetchColumn() == 1;
$mysql = static fn(array $options = []): \PDO
    => new \PDO('mysql:host=127.0.0.1;port=' . getenv('TEST_MARIADB_PORT'), 'root', '', $options);
$postgres = static fn(array $options = []): \PDO
    => new \PDO('pgsql:host=127.0.0.1;port=' . getenv('TEST_POSTGRES_PORT'), 'postgres', '', $options);
$pooled = static fn(\Closure $connect): \Closure => $clients(20, static function () use ($connect, $query): \Closure {
    static $pdo;
    return $query($pdo ??= $connect([\PDO::ATTR_POOL_ENABLED => true]));
});
$all = Job::WITH_PLAIN_PHP;

return [
    'cached file' => new Job(
        $clients(10, static fn(): \Closure => static fn(): bool => strlen(file_get_contents(__FILE__)) > 0),
        [20_000],
        $all,
        items: 1,
    ),
    'Redis GET' => new Job($clients(50, static function (): \Closure {
        $redis = new \Redis();
        $redis->connect('127.0.0.1', (int) getenv('TEST_REDIS_PORT'));
        $redis->set('key', 'value');
        return static fn(): bool => $redis->get('key') === 'value';
    }), [50_000], $all, 1, 'redis'),
    'PDO MySQL' => new Job($clients(10, static fn(): \Closure => $query($mysql())), [20_000], $all, 1, 'pdo_mysql'),
    'PDO MySQL, pooled' => new Job($pooled($mysql), [20_000], ['true_async'], 1, 'pdo_mysql'),
    'PDO PostgreSQL' => new Job(
        $clients(10, static fn(): \Closure => $query($postgres())),
        [5_000],
        $all,
        1,
        'pdo_pgsql',
    ),
    'PDO PostgreSQL, pooled' => new Job($pooled($postgres), [5_000], ['true_async'], 1, 'pdo_pgsql'),
    'curl_exec' => new Job($clients(50, static function (): \Closure {
        $handle = curl_init('http://127.0.0.1:' . getenv('TEST_WEB_PORT'));
        curl_setopt_array($handle, [CURLOPT_RETURNTRANSFER => true, CURLOPT_PROXY => '']);
        return static fn(): bool => str_starts_with(curl_exec($handle), 'Hello');
    }), [10_000], $all, 1, 'curl'),
    'name look-up' => new Job(
        $clients(10, static fn(): \Closure => static fn(): bool => gethostbyname('localhost') === '127.0.0.1'),
        [10_000],
        $all,
        items: 1,
    ),
    'proc_open' => new Job($clients(10, static fn(): \Closure => static function (): bool {
        $process = proc_open(['echo'], [1 => ['pipe', 'w']], $pipes);
        return stream_get_contents($pipes[1]) === "\n" && proc_close($process) === 0;
    }), [300], $all, items: 1),
];
