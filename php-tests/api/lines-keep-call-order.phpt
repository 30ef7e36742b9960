--TEST--
Callers that must wait are served in the order of their calls, also while timers fall due
--FILE--
<?php
use Async\{Channel, Pool};
use function Async\{await, await_all_or_fail, delay, spawn};

require_once __DIR__ . '/helpers.inc';

[$pool, $full, $empty] = [new Pool(counter(), max: 1), new Channel(1), new Channel(1)];
$resource = $pool->acquire();
$full->send(0);
$cases = [
    'acquire' => [fn() => $pool->release($pool->acquire()), fn() => $pool->release($resource)],
    'send' => [fn() => $full->send(0), fn() => array_map(fn() => $full->recv(), range(1, 200))],
    'recv' => [fn() => $empty->recv(), fn() => array_map($empty->send(...), range(1, 200))],
];
foreach ($cases as $label => [$wait, $serve]) {
    [$served, $timer] = [new ArrayObject(), spawn(delay(...), 3)];
    $callers = array_map(fn($id) => spawn(function () use ($id, $wait, $served) {
        for ($end = hrtime(true) + 50e3; hrtime(true) < $end;) {
        }
        $wait();
        $served[] = $id;
    }), range(1, 200));
    await($timer);
    turns();
    $serve();
    await_all_or_fail($callers);
    show($label, (array) $served === range(1, 200));
}
?>
--EXPECT--
acquire: true
send: true
recv: true
