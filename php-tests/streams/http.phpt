--TEST--
http:// requests run side by side, post, fail, time out and are cancelled
--FILE--
<?php
use function Async\{await, delay, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/http.inc';

$server = new HttpServer(fn($path, $body) => match ($path) {
    '/missing' => null,
    '/stuck' => delay(60000),
    default => delay(1) ?? "$path " . strlen($body),
});
$fetch = fn($path, $options = []) => spawn(function () use ($server, $path, $options) {
    $stream = fopen($server->url . $path, 'r', context: stream_context_create(['http' => $options]));
    return $stream ? [stream_get_meta_data($stream)['wrapper_data'][0], stream_get_contents($stream)] : false;
});
$post = ['method' => 'POST', 'header' => 'Content-Type: text/plain', 'content' => str_repeat('x', 5 << 20)];
$all = [$fetch('/page'), $fetch('/missing', ['ignore_errors' => true]), $fetch('/upload', $post)];
show('together', ...array_map(await(...), $all));
show('not found', await($fetch('/missing')));
show('timeout', await($fetch('/stuck', ['timeout' => 0.02])));

$stuck = $fetch('/stuck');
delay(20);
$stuck->cancel();
attempt('cancelled', fn() => await($stuck));
$server->stop();
?>
--EXPECTF--
together: ["HTTP/1.0 200 OK","/page 0"] ["HTTP/1.0 404 Not Found",""] ["HTTP/1.0 200 OK","/upload 5242880"]

Warning: fopen(http://127.0.0.1:%d/missing): Failed to open stream: HTTP request failed! HTTP/1.0 404 Not Found%A
not found: false

Warning: fopen(http://127.0.0.1:%d/stuck): Failed to open stream: HTTP request failed!%S in %s on line %d
timeout: false
cancelled: Async\AsyncCancellation(Coroutine cancelled)
