--TEST--
A Fiber that is suspended inside an autoloader does not keep others from waiting
--FILE--
<?php
use function Async\{await, spawn, suspend};

spl_autoload_register(function ($c) { Fiber::suspend(); eval("class $c {}"); });
$f = new Fiber(fn() => new Foo); $f->start();
echo await(spawn(fn() => "ok\n"));
$f->resume();
?>
--EXPECTF--
ok
