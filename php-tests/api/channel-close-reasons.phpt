--TEST--
A channel says why it closed, and only an explicit close ends a loop quietly
--FILE--
<?php
use Async\{Channel, ChannelException, Scope};
use function Async\{await, delay, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

function reason($label, $action)
{
    try {
        $action();
    } catch (ChannelException $closed) {
        show($label, $closed->reason->name);
    }
}

$busy = spawn(delay(...), 60000);
reason('no producer', fn() => (new Channel(noProducerTimeout: 1))->recv());
reason('no consumer', fn() => (new Channel(noConsumerTimeout: 1))->send(1));
reason('loop', fn() => iterator_to_array(new Channel(noProducerTimeout: 1), false));
$busy->cancel();
reason('nothing else can run', fn() => ($GLOBALS['stalled'] = new Channel(noProducerTimeout: 60000))->recv());
$stalled->close();
reason('the first reason stays', fn() => $stalled->send(1));
reason('hard', fn() => (new Channel(noProducerTimeout: 5, hardTimeouts: true))->recv());

$scope = new Scope();
$channel = await($scope->spawn(fn() => new Channel()));
turns();
show('idle scope', $channel->isClosed());
$outside = spawn(fn() => reason('outside', $channel->recv(...)));
$scope->spawn(fn() => reason('inside', $channel->recv(...)));
$careless = $scope->spawn($channel->recv(...));
suspend();
$scope->cancel();
$scope->awaitAfterCancellation();
show('uncaught', $careless->isCancelled(), $careless->getException());
?>
--EXPECT--
no producer: "NO_PRODUCERS"
no consumer: "NO_CONSUMERS"
loop: "NO_PRODUCERS"
nothing else can run: "DEADLOCK"
the first reason stays: "DEADLOCK"
hard: "NO_PRODUCERS"
idle scope: false
outside: "SCOPE_DISPOSED"
inside: "SCOPE_DISPOSED"
uncaught: true Async\AsyncCancellation(Scope was cancelled)
