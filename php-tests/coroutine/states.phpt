--TEST--
The state methods follow a coroutine through its life
--FILE--
<?php
use function Async\{await, current_coroutine, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

function state($label, $coroutine)
{
    $states = ['Queued', 'Started', 'Running', 'Suspended', 'Completed', 'CancellationRequested', 'Cancelled'];
    echo "$label: ", implode(' ', array_filter($states, fn($state) => $coroutine->{"is$state"}())), "\n";
}

$main = null;
$coroutine = spawn(function () use (&$main) {
    state('inside', current_coroutine());
    show('main is running', $main->isRunning());
    suspend();
    delay(10000);
});
$main = current_coroutine();
state('new', $coroutine);
suspend();
state('yielded', $coroutine);
suspend();
state('waiting', $coroutine);
show('no outcome yet', $coroutine->getResult(), $coroutine->getException());
$coroutine->cancel();
state('told to stop', $coroutine);
suspend();
state('ended', $coroutine);
show('outcome', $coroutine->getResult(), $coroutine->getException());

await($done = spawn(fn() => 7));
$done->cancel();
state('cancelled after its end', $done);
show('outcome', $done->getResult(), $done->getException());
state('main', $main);
?>
--EXPECT--
new: Queued Suspended
inside: Started Running
main is running: false
yielded: Queued Started Suspended
waiting: Started Suspended
no outcome yet: null null
told to stop: Queued Started Suspended CancellationRequested
ended: Started Completed Cancelled
outcome: null Async\AsyncCancellation(Coroutine cancelled)
cancelled after its end: Started Completed
outcome: 7 null
main: Started Running
