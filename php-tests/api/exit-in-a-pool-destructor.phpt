--TEST--
exit() in one destructor of a pool outranks the error of the next
--FILE--
<?php
register_shutdown_function(fn() => print "exited");
$n = 0;
$p = new Async\Pool(fn() => new stdClass, function () use (&$n) { if ($n++ == 0) exit(3); throw new Exception('second'); }, min: 2);
try { $p->close(); } catch (Exception $e) { echo "caught {$e->getMessage()}\n"; }
echo "still running after exit\n";
?>
--EXPECTF--
exited
