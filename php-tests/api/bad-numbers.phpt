--TEST--
Negative and absurd numbers are refused, naming the argument
--FILE--
<?php
use Async\{Channel, FileSystemWatcher, Pool, TaskGroup, TaskSet};
use function Async\{await_any_of, await_any_of_or_fail, delay, iterate, spawn};

require_once __DIR__ . '/helpers.inc';

$factory = counter();
$calls = [
    'capacity' => fn($n) => new Channel($n),
    'noProducerTimeout' => fn($n) => new Channel(noProducerTimeout: $n),
    'noConsumerTimeout' => fn($n) => new Channel(noConsumerTimeout: $n),
    'min' => fn($n) => new Pool($factory, min: $n),
    'max' => fn($n) => new Pool($factory, max: $n),
    'healthcheckInterval' => fn($n) => new Pool($factory, healthcheckInterval: $n),
    'timeout' => fn($n) => (new Pool($factory))->acquire($n),
    'concurrency' => fn($n) => new TaskGroup($n),
    'queueLimit' => fn($n) => new TaskSet(1, $n),
    'concurrency) ' => fn($n) => iterate([1], fn() => 1, $n),
    'count' => fn($n) => await_any_of($n, []),
    'count) ' => fn($n) => await_any_of_or_fail($n, []),
    'debounceMs' => fn($n) => new FileSystemWatcher(__DIR__, debounceMs: $n),
    'maxHoldMs' => fn($n) => new FileSystemWatcher(__DIR__, maxHoldMs: $n),
];
$refused = 0;
foreach ($calls as $name => $call) {
    foreach ([-1, PHP_INT_MIN, PHP_INT_MAX] as $number) {
        try {
            $call($number);
            $number > 0 || print("$name accepts $number\n");
        } catch (ValueError $error) {
            str_contains($error->getMessage(), "(\$$name") || show($name, $error);
            $refused += $number < 0;
        }
    }
}
show('refused', $refused);
attempt('empty pool', fn() => new Pool($factory, max: 0));
attempt('min above max', fn() => new Pool($factory, min: 3, max: 2));
$channel = new Channel(noProducerTimeout: PHP_INT_MAX, hardTimeouts: true);
spawn(fn() => [delay(2), $channel->send('in time')]);
show('the longest timeout', $channel->recv());
?>
--EXPECTF--
refused: 28
empty pool: ValueError(%s($max)%s)
min above max: ValueError(%s($min)%s)
the longest timeout: "in time"
