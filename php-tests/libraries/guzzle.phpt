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
use GuzzleHttp\Promise\Promise;

require __DIR__ . '/../drivers/suite.inc';
require __DIR__ . '/libraries.inc';
require __DIR__ . '/http-clients.inc';
require 'GuzzleHttp/autoload.php';

function check_client($send, $options = [], $cancellations = [null, 0, 7])
{
    foreach ($cancellations as $cancelled) {
        $client = new Client($options + ['proxy' => '']);
        check_shared_client(fn($url) => (string) $send($client, $url)->getBody(), $cancelled);
    }
}

scenario('get()', fn() => check_client(fn($client, $url) => $client->get($url)));
scenario('getAsync()->wait()', function () {
    // From version 2 on, a cancellation rejects the promise but leaves its transfer, which breaks the client's others.
    $promise = new Promise(fn() => throw new Async\AsyncCancellation());
    outcome($promise->wait(...));
    $cancellations = $promise->getState() === Promise::PENDING ? [null, 0, 7] : [null];
    check_client(fn($client, $url) => $client->getAsync($url)->wait(), [], $cancellations);
});
scenario('getAsync()->wait(), a client each', fn() => check_client(
    fn($_, $url) => (new Client(['proxy' => '']))->getAsync($url)->wait(),
));
scenario('the stream handler', fn() => check_client(
    fn($client, $url) => $client->get($url),
    ['handler' => HandlerStack::create(new StreamHandler())],
));
?>
--EXPECT--
get()
getAsync()->wait()
getAsync()->wait(), a client each
the stream handler
