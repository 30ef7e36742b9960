--TEST--
An error on its way through a finally block that is cancelled is reported, and not shown to others
--FILE--
<?php
use function Async\{delay};

$s = new Async\Scope;
$s->spawn(function () { try { throw new Exception('real error'); } finally { delay(50); } });
$s->spawn(function () { try { delay(50); } catch (Cancellation $e) { echo 'bystander sees previous: ', $e->getPrevious()?->getMessage() ?? 'none', "\n"; } });
delay(5); $s->cancel(); delay(5); echo "end\n";
?>
--EXPECTF--
bystander sees previous: none

Fatal error: Uncaught Exception: real error in %A
