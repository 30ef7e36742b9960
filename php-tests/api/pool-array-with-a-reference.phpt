--TEST--
A pool takes back an array although a reference in it has changed
--FILE--
<?php
$uses = 0; $p = new Async\Pool(function () use (&$uses) { return ['uses' => &$uses]; }, max: 1);
$r = $p->acquire(); $uses++; $p->release($r); echo "released\n";
?>
--EXPECTF--
released
