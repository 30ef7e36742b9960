--TEST--
Coroutines share one Guzzle client
--EXTENSIONS--
curl
--SKIPIF--
<?php require __DIR__ . '/libraries.inc'; skip_without('GuzzleHttp'); ?>
--FILE--
<?php
use GuzzleHttp\{Client, HandlerStack};
use GuzzleHttp\Handler\StreamHandler;

require __DIR__ . '/../drivers/suite.inc';
require __DIR__ . '/libraries.inc';
require __DIR__ . '/http-clients.inc';
require 'GuzzleHttp/autoload.php';

function check_client($send, $options = [])
{
    foreach ([null, 0, 7] as $cancelled) {
        $client = new Client($options + ['proxy' => '']);
        check_shared_client(fn($url) => (string) $send($client, $url)->getBody(), $cancelled);
    }
}

scenario('get()', fn() => check_client(fn($client, $url) => $client->get($url)));
scenario('getAsync()->wait()', fn() => check_client(fn($client, $url) => $client->getAsync($url)->wait()));
scenario('the stream handler', fn() => check_client(
    fn($client, $url) => $client->get($url),
    ['handler' => HandlerStack::create(new StreamHandler())],
));
?>
--EXPECT--
get()
getAsync()->wait()
the stream handler
