--TEST--
ReflectionFiber finds a Fiber that waits in another coroutine
--FILE--
<?php
use function Async\{delay, spawn, suspend};

function deep($n) { $n ? deep($n - 1) : Fiber::suspend(); }
function other() { $a=1;$b=2.5;$c=3;$d=4;$e=5;$f=6;$g=7;$h=8;$i=9;$j=10;$k=11;$l=12;$m=13;$n=14;$o=15;$p=16;$q=17;$r=18;$s=19;$t=20;$u=21;$v=22; delay(20); }
$f = new Fiber(function () { deep(1); other(); });
spawn(function () use ($f) { $f->start(); $f->resume(); });
delay(5);
$r = new ReflectionFiber($f);
echo implode(',', array_column($r->getTrace(), 'function')), "\n";
echo $r->getExecutingLine(), "\n";
?>
--EXPECTF--
Async\delay,other,{closure%S}
%d
