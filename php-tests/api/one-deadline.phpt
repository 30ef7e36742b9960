--TEST--
One timeout bounds a whole loop of waits, on every class that takes a token
--FILE--
<?php
use Async\{Channel, OperationCanceledException};
use function Async\{await_all, delay, spawn, timeout};

require_once __DIR__ . '/helpers.inc';

$channel = new Channel();
$feeder = spawn(function () use ($channel) {
    while (true) {
        delay(1);
        $channel->sendAsync(1);
    }
});
$waits = [
    'recv' => fn($limit) => $channel->recv($limit),
    'future' => fn($limit) => $channel->recvAsync()->await($limit),
    'combinator' => fn($limit) => await_all([spawn(delay(...), 1)], $limit),
    'send to a full channel' => fn($limit) => (new Channel())->send(1, $limit),
];
foreach ($waits as $label => $wait) {
    [$start, $limit] = [hrtime(true), timeout(20)];
    try {
        while (hrtime(true) - $start < 10e9) {
            $wait($limit);
        }
    } catch (OperationCanceledException $stop) {
        show($label, $stop->getPrevious(), hrtime(true) - $start >= 20e6);
    }
}
$feeder->cancel();
?>
--EXPECT--
recv: Async\TimeoutException(Timeout occurred after 20 milliseconds) true
future: Async\TimeoutException(Timeout occurred after 20 milliseconds) true
combinator: Async\TimeoutException(Timeout occurred after 20 milliseconds) true
send to a full channel: Async\TimeoutException(Timeout occurred after 20 milliseconds) true
