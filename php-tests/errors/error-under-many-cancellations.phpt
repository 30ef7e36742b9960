--TEST--
An error stays in sight however many cancellations its cleanup meets, and those are not kept alive
--FILE--
<?php
use Async\AsyncCancellation;

use function Async\{await, delay, spawn};

require __DIR__ . '/../support/report.inc';

function meet_cancellation()
{
    ($other = spawn(delay(...), 60_000))->cancel(new AsyncCancellation('stop'));
    await($other);
}

attempt('outcome', fn() => await(spawn(function () {
    try {
        throw new LogicException('the error');
    } finally {
        try {
            meet_cancellation();
        } finally {
            array_map(outcome(...), array_fill(0, 100, 'meet_cancellation'));
        }
    }
})));

$caught = WeakReference::create(outcome('meet_cancellation'));
delay(1);
gc_collect_cycles();
show('a caught cancellation is gone', $caught->get() === null);
?>
--EXPECT--
outcome: LogicException(the error)
a caught cancellation is gone: true
