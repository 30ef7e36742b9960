<?php

// Servers and clients that are written with PHP's stream functions.

declare(strict_types=1);

namespace Bench;

// A context for both ends of a TLS connection.
$tls = static function (): mixed {
    $key = openssl_pkey_new(['private_key_type' => OPENSSL_KEYTYPE_EC, 'curve_name' => 'prime256v1']);
    openssl_x509_export(openssl_csr_sign(openssl_csr_new(['commonName' => 'localhost'], $key), null, $key, 1), $public);
    openssl_pkey_export($key, $private);
    file_put_contents($file = tempnam(sys_get_temp_dir(), 'bench'), $public . $private);
    register_shutdown_function(unlink(...), $file);
    return stream_context_create([
        'ssl' => ['local_cert' => $file, 'local_pk' => $file, 'cafile' => $file, 'peer_name' => 'localhost'],
    ]);
};

$exchanges = static fn(int $bytes, int $connections, string $scheme = 'tcp'): \Closure
    => static function (Runtime $runtime, int $size) use ($bytes, $connections, $scheme, $tls): void {
        $context = $scheme === 'tls' ? $tls() : stream_context_create();
        $server = stream_socket_server("$scheme://127.0.0.1:0", context: $context);
        [$address, $turns] = ["$scheme://" . stream_socket_get_name($server, false), intdiv($size, $connections)];
        $talk = static function (mixed $socket, bool $begins) use ($bytes, $turns): void {
            for ($message = str_repeat('x', $bytes), $i = 0; $i < $turns; $i++) {
                $begins && fwrite($socket, $message);
                for ($left = $bytes; $left > 0;) {
                    $left -= strlen(fread($socket, $left) ?: throw new \LogicException('The stream has ended'));
                }
                $begins || fwrite($socket, $message);
            }
        };
        $connect = static fn(): mixed => $talk(stream_socket_client($address, context: $context), true);
        for ($handles = [], $i = 0; $i < $connections; $i++) {
            $handles[] = ($runtime->start)($connect);
            $handles[] = ($runtime->start)($talk, stream_socket_accept($server), false);
        }
        ($runtime->join)($handles);
    };

$serve = static function (Runtime $runtime, int $connections): array {
    $context = stream_context_create(['socket' => ['backlog' => $connections, 'tcp_nodelay' => true]]);
    $server = stream_socket_server('tcp://127.0.0.1:0', context: $context);
    $answer = static function (mixed $socket): void {
        while (@stream_get_line($socket, 8192, "\r\n\r\n") !== false) {
            @fwrite($socket, "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nHello");
        }
    };
    $url = 'http://' . stream_socket_get_name($server, false);
    $wrk = popen("wrk --threads 1 --connections $connections --duration 3s --timeout 3s --latency $url", 'r');
    // Its first connection is only a check.
    for ($handles = []; count($handles) <= $connections && ($socket = @stream_socket_accept($server, 1));) {
        $handles[] = ($runtime->start)($answer, $socket);
    }
    unset($socket);
    ($runtime->join)($handles);
    $report = stream_get_contents($wrk);
    if (str_contains($report, 'errors') || !preg_match('/99% +([\d.]+)(\w+)\s+(\d+) requests/', $report, $match)) {
        throw new \LogicException($report);
    }
    return ['items' => (int) $match[3], 'p99 latency' => $match[1] * ['us' => 1e3, 'ms' => 1e6, 's' => 1e9][$match[2]]];
};

return [
    'TCP echo, 64 bytes' => new Job($exchanges(64, 100), [50_000], items: 1),
    'TCP echo, 1 MB' => new Job($exchanges(1 << 20, 4), [200], items: 1),
    'TLS echo, 64 bytes' => new Job($exchanges(64, 20, 'tls'), [40_000], items: 1, extension: 'openssl'),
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
    'HTTP server' => new Job($serve, [100, 10_000], items: 1),
];
