--TEST--
Manual: I/O suspends by itself
--FILE--
<?php
use function Async\spawn;

require_once __DIR__ . '/../support/http.inc';

$api = new HttpServer(function ($path) {
    echo "The server runs meanwhile\n";
    return 'some data';
});

spawn(function () use ($api) {
    echo "Making an HTTP request\n";
    $data = file_get_contents("$api->url/data");
    echo "Got data: $data\n";
})->finally($api->stop(...));
?>
--EXPECT--
Making an HTTP request
The server runs meanwhile
Got data: some data
