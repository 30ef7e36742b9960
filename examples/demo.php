<?php

/**
 * Serves and fetches 1,000 slow pages at once, in one process, with PHP's ordinary blocking functions.
 * One more page takes a minute, and a timeout cancels it.
 */

declare(strict_types=1);

use Async\OperationCanceledException;
use Async\Scope;

use function Async\await;
use function Async\spawn;
use function Async\suspend;
use function Async\timeout;

const PAGES = 1000;
const STRAGGLER_MS = 60_000;
const TIMEOUT_MS = 400;

/** @param resource $listener */
function serve(mixed $listener): void
{
    while ($connection = stream_socket_accept($listener, -1)) {
        spawn(respond(...), $connection);
    }
}

/**
 * Answers "GET /<page>/<delay in ms>" after that delay.
 *
 * @param resource $connection
 */
function respond(mixed $connection): void
{
    [$page, $delayMs] = sscanf((string) stream_get_line($connection, 8192, "\r\n\r\n"), 'GET /%d/%d');
    usleep((int) $delayMs * 1000);
    fwrite($connection, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nPage $page");
    fclose($connection);
}

function fetch(string $address, int $page, int $delayMs): void
{
    if (file_get_contents("http://$address/$page/$delayMs") !== "Page $page") {
        throw new RuntimeException("Page $page did not arrive");
    }
}

/** Both ends of every connection are in this process, and the usual soft limit is 1,024 descriptors. */
function allowDescriptors(int $needed): void
{
    ['soft openfiles' => $soft, 'hard openfiles' => $hard] = posix_getrlimit();
    if ($soft < $needed && !posix_setrlimit(POSIX_RLIMIT_NOFILE, $needed, $hard)) {
        fwrite(STDERR, "The demo needs $needed open files, and the hard limit (ulimit -Hn) is $hard.\n");
        exit(1);
    }
}

allowDescriptors(2 * PAGES + 48);

$context = stream_context_create(['socket' => ['backlog' => PAGES]]);
$listener = stream_socket_server('tcp://127.0.0.1:0', context: $context);
$address = stream_socket_get_name($listener, false);
$server = new Scope();
$server->spawn(serve(...), $listener);

printf("Fetching %s slow pages and one straggler from http://%s ...\n", number_format(PAGES), $address);
$start = hrtime(true);
$deadline = timeout(TIMEOUT_MS);
$straggler = spawn(fetch(...), $address, 0, STRAGGLER_MS);

$fetches = [];
$totalDelayMs = 0;
for ($page = 1; $page <= PAGES; $page++) {
    $delayMs = random_int(100, 500);
    $totalDelayMs += $delayMs;
    $fetches[] = spawn(fetch(...), $address, $page, $delayMs);
    // Lets the server accept as we go, since the kernel may cap its backlog below what we asked for.
    suspend();
}

try {
    await($straggler, $deadline);
} catch (OperationCanceledException) {
    $straggler->cancel();
    printf("Cancelled the straggler, a %d s page, by a %d ms timeout.\n", STRAGGLER_MS / 1000, TIMEOUT_MS);
}

foreach ($fetches as $fetch) {
    await($fetch);
}
printf(
    "Fetched %s pages in %.2f s. Their delays add up to %.0f s.\n",
    number_format(count($fetches)),
    (hrtime(true) - $start) / 1e9,
    $totalDelayMs / 1000,
);

$server->cancel();
