<?php

require_once __DIR__ . '/sockets.inc';

/** A loopback HTTP server in coroutines of the test's own process. */
final class HttpServer
{
    public $url;
    private $scope;

    /** $respond gets the path and the request body. It returns the response body, or null for a 404, and may wait. */
    public function __construct($respond)
    {
        $listener = listen();
        $this->url = address_of($listener, 'http');
        $this->scope = new Async\Scope();
        $this->scope->spawn(static function () use ($listener, $respond) {
            while ($client = stream_socket_accept($listener, -1)) {
                Async\spawn(self::serve(...), $client, $respond);
            }
        });
    }

    public function stop()
    {
        $this->scope->cancel();
        $this->scope->awaitAfterCancellation();
    }

    private static function serve($client, $respond)
    {
        $head = stream_get_line($client, 65536, "\r\n\r\n");
        if ($head === false) {
            return;
        }
        $length = preg_match('/^Content-Length: (\d+)/mi', $head, $match) ? (int) $match[1] : 0;
        $body = $respond(explode(' ', $head)[1], stream_get_contents($client, $length));
        // The client may have given up by now.
        @fwrite($client, 'HTTP/1.0 ' . ($body === null ? '404 Not Found' : '200 OK') . "\r\n\r\n$body");
        fclose($client);
    }
}
