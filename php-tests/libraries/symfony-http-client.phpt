--TEST--
Coroutines share one Symfony HttpClient
--EXTENSIONS--
curl
--SKIPIF--
<?php require __DIR__ . '/libraries.inc'; skip_without('Symfony/Component/HttpClient'); ?>
--FILE--
<?php
use Symfony\Component\HttpClient\{CurlHttpClient, NativeHttpClient};
use Symfony\Component\HttpClient\Exception\TransportException;

require __DIR__ . '/../drivers/suite.inc';
require __DIR__ . '/libraries.inc';
require __DIR__ . '/http-clients.inc';
require 'Symfony/Component/HttpClient/autoload.php';

function check_client($class, $cancelled)
{
    $client = new $class(['no_proxy' => '*'], maxHostConnections: 20);
    check_shared_client(fn($url) => $client->request('GET', $url)->getContent(), $cancelled);
}

scenario('curl', fn() => check_client(CurlHttpClient::class, null));
scenario('curl, the first is cancelled', fn() => check_client(CurlHttpClient::class, 0));
scenario('curl, another is cancelled', fn() => check_client(CurlHttpClient::class, 7));
scenario('streams', fn() => check_client(NativeHttpClient::class, null));
scenario('streams, one is cancelled', function () {
    $client = new NativeHttpClient(['no_proxy' => '*'], maxHostConnections: 20);
    check_shared_client(function ($url) use ($client) {
        try {
            return $client->request('GET', $url)->getContent();
        } catch (TransportException $failure) {
            // This client catches every Throwable, and wraps it.
            throw $failure->getPrevious() ?? $failure;
        }
    }, 7);
});
?>
--EXPECT--
curl
curl, the first is cancelled
curl, another is cancelled
streams
streams, one is cancelled
