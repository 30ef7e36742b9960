<?php

// Ordinary blocking PHP code. A peer takes part where it has a hook for that call.

declare(strict_types=1);

namespace Bench;

$exchanges = static fn(int $bytes, int $connections): \Closure
    => static function (Runtime $runtime, int $size) use ($bytes, $connections): void {
        [$server, $turns, $handles] = [stream_socket_server('tcp://127.0.0.1:0'), intdiv($size, $connections), []];
        $talk = static function (mixed $socket, bool $begins) use ($bytes, $turns): void {
            for ($message = str_repeat('x', $bytes), $i = 0; $i < $turns; $i++) {
                $begins && fwrite($socket, $message);
                for ($left = $bytes; $left > 0;) {
                    $left -= strlen(fread($socket, $left) ?: throw new \LogicException('The stream has ended'));
                }
                $begins || fwrite($socket, $message);
            }
        };
        for ($i = 0; $i < $connections; $i++) {
            $client = stream_socket_client('tcp://' . stream_socket_get_name($server, false));
            $handles[] = ($runtime->start)($talk, stream_socket_accept($server), false);
            $handles[] = ($runtime->start)($talk, $client, true);
        }
        ($runtime->join)($handles);
    };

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
$all = [...Job::COROUTINE_RUNTIMES, 'php'];

return [
    'TCP echo, 64 bytes' => new Job($exchanges(64, 100), [50_000], items: 1),
    'TCP echo, 1 MB' => new Job($exchanges(1 << 20, 4), [200], items: 1),
    'TCP connection' => new Job(static function (Runtime $runtime, int $size): void {
        $server = stream_socket_server('tcp://127.0.0.1:0');
        $address = 'tcp://' . stream_socket_get_name($server, false);
        $repeat = static function (\Closure $step) use ($size): void {
            for ($i = 0; $i < $size; $i++) {
                $step();
            }
        };
        ($runtime->join)([
            ($runtime->start)($repeat, static fn(): int => fwrite(stream_socket_accept($server), 'x')),
            ($runtime->start)($repeat, static fn(): string => fread(stream_socket_client($address), 1)),
        ]);
    }, [5_000], items: 1),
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
        ['true_async', 'php'],
        1,
        'pdo_pgsql',
    ),
    'PDO PostgreSQL, pooled' => new Job($pooled($postgres), [5_000], ['true_async'], 1, 'pdo_pgsql'),
    'shell_exec' => new Job(
        $clients(10, static fn(): \Closure => static fn(): bool => shell_exec('echo') === "\n"),
        [300],
        $all,
        items: 1,
    ),
];
