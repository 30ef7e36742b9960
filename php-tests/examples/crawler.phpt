--TEST--
The example crawler visits each page of one site once, within its bounds
--EXTENSIONS--
curl
--FILE--
<?php
require __DIR__ . '/examples.inc';
require __DIR__ . '/../support/http.inc';

$otherSite = new HttpServer(fn() => print "left the site\n");
$site = new HttpServer(function ($path) use (&$site, $otherSite, &$active, &$peak, &$visits) {
    $visits[] = $path;
    $peak = max($peak, ++$active);
    Async\delay(50);
    $active--;
    $links = match (true) {
        $path === '/' => [...array_map(fn($n) => "/pages/$n", range(1, 12)), "$otherSite->url/", 'mailto:nobody'],
        $path === '/pages/1' => ['./2#top', '../missing', '?a=1&amp;b=2', "$site->url/pages/13", $site->url],
        $path === '/missing' => null,
        default => ['/', '1', '../pages/../pages/3'],
    };
    return $links ? implode(array_map(fn($link) => "<a href=\"$link\">link</a>", $links)) : null;
});

foreach ([[4, 100], [2, 5]] as [$concurrency, $maxPages]) {
    [$active, $peak, $visits] = [0, 0, []];
    $crawler = start_example('crawler', [$site->url, $concurrency, $maxPages]);
    show('status, requests, at once', $crawler->wait(), count($visits), $peak);
    $lines = explode("\n", trim($crawler->output()));
    natsort($lines);
    echo implode(', ', $lines), "\n";
}
foreach (['http://' . free_address(), 'nonsense'] as $url) {
    $crawler = start_example('crawler', [$url]);
    echo $crawler->wait(), ' ', $crawler->output();
}
$site->stop();
$otherSite->stop();
?>
--EXPECTF--
status, requests, at once: 1 16 4
/ 200, /missing 404, /pages/1 200, /pages/1?a=1&b=2 200, /pages/2 200, /pages/3 200, /pages/4 200, /pages/5 200, /pages/6 200, /pages/7 200, /pages/8 200, /pages/9 200, /pages/10 200, /pages/11 200, /pages/12 200, /pages/13 200
status, requests, at once: 0 5 2
/ 200, /pages/1 200, /pages/2 200, /pages/3 200, /pages/4 200
1 / Failed to connect to %s
2 Usage: %s
