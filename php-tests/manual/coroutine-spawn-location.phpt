--TEST--
Manual: where a coroutine was created
--FILE--
<?php
use function Async\spawn;

function someFunction()
{
}

$coro = spawn(someFunction(...));
echo "Coroutine created at: " . $coro->getSpawnLocation() . "\n";
[$file, $line] = $coro->getSpawnFileAndLine();
var_dump($file === __FILE__, $line);
?>
--EXPECTF--
Coroutine created at: %scoroutine-spawn-location.php:8
bool(true)
int(8)
