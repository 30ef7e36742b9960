--TEST--
graceful_shutdown() spares its caller, waits for protect(), and lets cleanup wait and spawn
--FILE--
<?php
use Async\AsyncCancellation;
use function Async\{await, delay, graceful_shutdown, protect, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

spawn(function () {
    try {
        delay(60000);
    } catch (AsyncCancellation $reason) {
        show('cancelled', $reason, await(spawn(fn() => 'cleanup may spawn')));
    }
});
spawn(function () {
    protect(function () {
        delay(100);
        echo "protected work finished\n";
    });
    echo "never\n";
});
suspend();
spawn(fn() => print "never starts\n");
graceful_shutdown();
echo "the caller goes on\n";
?>
--EXPECT--
the caller goes on
cancelled: Async\AsyncCancellation(Graceful shutdown) "cleanup may spawn"
protected work finished
