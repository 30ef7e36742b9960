--TEST--
Manual: ten requests run at once
--FILE--
<?php
use function Async\{await, delay, spawn};

require_once __DIR__ . '/../support/http.inc';

$open = 0;
// No answer leaves before all ten requests have arrived.
$api = new HttpServer(function ($path) use (&$open) {
    for ($open++; $open < 10;) {
        delay(1);
    }
    return $path;
});

$tasks = [];
for ($i = 0; $i < 10; $i++) {
    $tasks[] = spawn(function () use ($i, $api) {
        $result = file_get_contents("$api->url/data/$i");
        return $result;
    });
}
$results = array_map(fn($t) => await($t), $tasks);

echo "Loaded " . count($results) . " results\n";
echo implode(' ', $results), "\n";
$api->stop();
?>
--EXPECT--
Loaded 10 results
/data/0 /data/1 /data/2 /data/3 /data/4 /data/5 /data/6 /data/7 /data/8 /data/9
