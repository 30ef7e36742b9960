--TEST--
Eight 50 ms calls of one web request overlap
--EXTENSIONS--
curl
--FILE--
<?php
require __DIR__ . '/servers.inc';
require __DIR__ . '/../support/http.inc';

$active = $peak = 0;
$service = new HttpServer(function ($path) use (&$active, &$peak) {
    $peak = max($peak, ++$active);
    Async\delay(50);
    $active--;
    return $path[1];
});

on_each_server(function ($server) use ($service, &$peak) {
    $server->page('page', <<<'PHP'
        function with_curl($url) {
            curl_setopt_array($curl = curl_init($url), [CURLOPT_RETURNTRANSFER => true, CURLOPT_PROXY => '']);
            return curl_exec($curl);
        }
        $calls = array_map(fn($n) => spawn($_GET['client'], "$_GET[url]/$n"), range(1, $_GET['calls']));
        echo implode(await_all_or_fail($calls));
        PHP);
    foreach (['file_get_contents', 'with_curl'] as $client) {
        $peak = 0;
        $best = INF;
        for ($round = 0; $round < 3; $round++) {
            $start = hrtime(true);
            $response = $server->get('page', "client=$client&calls=8&url=$service->url");
            $best = min($best, (hrtime(true) - $start) / 1e6);
        }
        show($client, ...$response);
        show('at once, and in less than the time of six', $peak, $best < 300);
    }
    echo $server->takeLog();
});
$service->stop();
?>
--EXPECT--
file_get_contents: 200 "12345678"
at once, and in less than the time of six: 8 true
with_curl: 200 "12345678"
at once, and in less than the time of six: 8 true
