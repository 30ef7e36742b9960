--TEST--
A destructor that throws at the end of a coroutine does not skip its output callback
--FILE--
<?php
use function Async\{await, spawn};

class T { function __destruct() { throw new Exception('dtor'); } }
$c = spawn(function ($t) { ob_start(fn($s) => strtoupper($s)); echo "secret\n"; }, new T);
try { await($c); } catch (Exception $e) { echo $e->getMessage(), "\n"; }
?>
--EXPECTF--
SECRET
dtor
