<?php

/**
 * A keep-alive HTTP server with one process per core, and one coroutine per connection. The kernel spreads the
 * connections over the processes. On SIGTERM or Ctrl-C it stops listening, and finishes the requests that have begun.
 *
 * Usage: php http-server.php [ADDRESS [PROCESSES]]
 */

declare(strict_types=1);

use Async\Coroutine;
use Async\Scope;
use Async\Signal;

use function Async\available_parallelism;
use function Async\current_coroutine;
use function Async\delay;
use function Async\protect;
use function Async\signal;
use function Async\spawn;

const IDLE_SECONDS = 30;
const MAX_HEAD_BYTES = 16 << 10;
const MAX_BODY_BYTES = 1 << 20;

/**
 * The application. It may wait, as for a database.
 *
 * @return array{string, string} the status and the body
 */
function handle(string $target, string $body): array
{
    if ($target === '/slow') {
        usleep(500_000);
    }
    return match ($target) {
        '/', '/slow' => ['200 OK', 'Hello from process ' . getmypid() . "\n"],
        '/echo' => ['200 OK', $body],
        '/memory' => ['200 OK', memory_get_usage() . "\n"],
        default => ['404 Not Found', ''],
    };
}

/**
 * Reads the rest of a request and answers it. Returns whether the connection stays open.
 *
 * @param resource $connection
 */
function exchange(mixed $connection, string $firstByte): bool
{
    $head = $firstByte . stream_get_line($connection, MAX_HEAD_BYTES, "\r\n\r\n");
    if (strlen($head) > MAX_HEAD_BYTES || !preg_match('~^([A-Z]+) (\S+) HTTP/1\.([01])\r?$~mA', $head, $request)) {
        return respond($connection, '400 Bad Request');
    }
    [, $method, $target, $minorVersion] = $request;
    preg_match_all('/^(?:Content-Length|Transfer-Encoding):[ \t]*(.*?)\s*$/mi', $head, $framing);
    $length = $framing[1][0] ?? '0';
    if (count($framing[1]) > 1 || !ctype_digit($length)) {
        return respond($connection, '411 Length Required');
    }
    if ((int) $length > MAX_BODY_BYTES) {
        return respond($connection, '413 Content Too Large');
    }
    $body = (string) stream_get_contents($connection, (int) $length);
    if (strlen($body) < (int) $length) {
        return respond($connection, '400 Bad Request');
    }

    [$status, $content] = handle($target, $body);
    $keepAlive = $minorVersion === '1'
        && !preg_match('/^Connection:.*\bclose\b/mi', $head)
        && !current_coroutine()->isCancellationRequested();
    return respond($connection, $status, $content, $keepAlive, headOnly: $method === 'HEAD');
}

/** @param resource $connection */
function respond(
    mixed $connection,
    string $status,
    string $body = '',
    bool $keepAlive = false,
    bool $headOnly = false,
): bool {
    $response = "HTTP/1.1 $status\r\nContent-Type: text/plain\r\nContent-Length: " . strlen($body) . "\r\n"
        . 'Connection: ' . ($keepAlive ? 'keep-alive' : 'close') . "\r\n\r\n" . ($headOnly ? '' : $body);
    // The client may have gone.
    return @fwrite($connection, $response) === strlen($response) && $keepAlive;
}

/** @param resource $connection */
function serve(mixed $connection): void
{
    stream_set_timeout($connection, IDLE_SECONDS);
    // A cancellation ends the wait for a request at once, but protect() lets one that has begun finish.
    do {
        $firstByte = @fgetc($connection);
    } while ($firstByte !== false && protect(fn(): bool => exchange($connection, $firstByte)));
}

/** @param resource $listener */
function acceptAll(mixed $listener): void
{
    try {
        while (true) {
            $connection = stream_socket_accept($listener, -1);
            // Out of descriptors, most likely: give other connections time to end.
            $connection ? spawn(serve(...), $connection) : delay(100);
            unset($connection);
        }
    } finally {
        fclose($listener);
    }
}

function runWorker(string $address): never
{
    $stop = signal(Signal::SIGTERM);
    pcntl_sigprocmask(SIG_UNBLOCK, [SIGTERM, SIGCHLD]);

    $options = ['socket' => ['so_reuseport' => true, 'backlog' => 1024, 'tcp_nodelay' => true]];
    $listener = stream_socket_server("tcp://$address", context: stream_context_create($options)) ?: exit(1);
    echo 'Process ' . getmypid() . " listens on http://$address\n";

    $server = new Scope();
    // With a handler, an error closes only its own connection.
    $server->setExceptionHandler(function (Scope $scope, Coroutine $failed, Throwable $error): void {
        error_log((string) $error);
    });
    $server->spawn(acceptAll(...), $listener);

    $stop->await();
    // Cancels every coroutine, and gives protected sections async.shutdown_timeout to finish.
    exit(0);
}

$address = $argv[1] ?? '127.0.0.1:8080';
$processes = (int) ($argv[2] ?? available_parallelism());
if ($processes < 1) {
    fwrite(STDERR, "Usage: php http-server.php [ADDRESS [PROCESSES]]\n");
    exit(2);
}

// Blocked signals stay pending, so none is missed while the workers start. Fork before the first coroutine exists.
$signals = [SIGTERM, SIGINT, SIGCHLD];
pcntl_sigprocmask(SIG_BLOCK, $signals);
$workers = [];
while (count($workers) < $processes && ($pid = pcntl_fork()) !== -1) {
    $workers[] = $pid ?: runWorker($address);
}

// If a worker dies, all stop, and the service manager starts the server again.
$hasFailed = count($workers) < $processes || pcntl_sigwaitinfo($signals) === SIGCHLD;
foreach ($workers as $pid) {
    posix_kill($pid, SIGTERM);
}
while (pcntl_wait($status) > 0) {
    $hasFailed = $hasFailed || $status !== 0;
}
exit($hasFailed ? 1 : 0);
