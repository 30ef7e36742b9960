--TEST--
Trying to construct the class that ends the request does not end it
--FILE--
<?php
use function Async\{await, spawn};

await(spawn(fn() => 1));
try { new Async\Internal\Shutdown; } catch (Error $e) { echo $e->getMessage(), "\n"; }
unset($e); echo await(spawn(fn() => "still works\n"));
?>
--EXPECTF--
Cannot directly construct Async\Internal\Shutdown
still works
