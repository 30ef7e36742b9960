--TEST--
Manual: passing parameters
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/http.inc';

$api = new HttpServer(fn($path) => "page $path");

function fetchUser(int $userId)
{
    global $api;
    return file_get_contents("$api->url/users/$userId");
}

$coroutine = spawn(fetchUser(...), 123);
echo await($coroutine), "\n";
$api->stop();
?>
--EXPECT--
page /users/123
