--TEST--
A subclass of Cancellation may have its own $trace, $previous and $string
--FILE--
<?php
class Loud extends Async\AsyncCancellation { public $previous = 5; public $trace = 'abc'; }
class Quiet extends Async\AsyncCancellation { private $previous; private $string; }
try { try { throw new Exception('buried'); } finally { throw new Loud(); } } catch (Loud $loud) {}
echo $loud->getPrevious()->getMessage(), " $loud->previous $loud->trace ", $loud->getTraceAsString(), "\n";
echo (new Quiet('', 0, new Exception('cause')))->getPrevious()->getMessage();
?>
--EXPECTF--
buried 5 abc #0 {main}
cause
