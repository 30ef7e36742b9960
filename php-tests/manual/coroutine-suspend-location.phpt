--TEST--
Manual: where a coroutine is suspended
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/http.inc';

$api = new HttpServer(fn() => 'data');
$coro = spawn(function () use ($api) {
    file_get_contents("$api->url/data");
});

suspend();

echo "Suspended at: " . $coro->getSuspendLocation() . "\n";
[$file, $line] = $coro->getSuspendFileAndLine();
var_dump($file === __FILE__, $line);
await($coro);
$api->stop();
?>
--EXPECTF--
Suspended at: %scoroutine-suspend-location.php:8
bool(true)
int(8)
