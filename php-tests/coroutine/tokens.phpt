--TEST--
A token that settles in any way ends the wait, and only the wait
--FILE--
<?php
use Async\{AsyncCancellation, OperationCanceledException};
use function Async\{await, delay, spawn, timeout};

require_once __DIR__ . '/../support/report.inc';

function interrupted($label, $work, $token)
{
    try {
        await($work, $token);
    } catch (OperationCanceledException $e) {
        show($label, $e->getPrevious());
    }
}

$work = spawn(function () use (&$finish) {
    while (!$finish) {
        delay(1);
    }
    return 'finished';
});
interrupted('success', $work, $settled = spawn(fn() => 1));
interrupted('already settled', $work, $settled);
interrupted('failure', $work, spawn(fn() => throw new Exception('token failed')));
interrupted('timeout', $work, timeout(1));
spawn(($timeout = timeout(60000))->cancel(...), new AsyncCancellation('by hand'));
interrupted('cancelled timeout', $work, $timeout);
show('its state', $timeout->isCompleted(), $timeout->isCancelled());
$finish = true;
show('work', await($work, null));
show('a result beats a settled token', await($work, $settled));
show('its own token', await($work, $work));
?>
--EXPECT--
success: null
already settled: null
failure: Exception(token failed)
timeout: Async\TimeoutException(Timeout occurred after 1 milliseconds)
cancelled timeout: Async\AsyncCancellation(by hand)
its state: true true
work: "finished"
a result beats a settled token: "finished"
its own token: "finished"
