--TEST--
The concurrency is an exact cap, and a full queue makes spawn() wait
--FILE--
<?php
use Async\{Channel, TaskGroup};
use function Async\{await, await_all, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

foreach ([[2, null], [2, 1], [2, 0], [null, null]] as [$concurrency, $queueLimit]) {
    [$group, $gate, $started] = [new TaskGroup($concurrency, $queueLimit), new Channel(), []];
    $producer = spawn(function () use ($group, $gate, &$started) {
        for ($i = 0; $i < 9; $i++) {
            $group->spawn(function () use ($gate, $i, &$started) {
                $started[] = $i;
                await_all([$gate]);
            });
        }
    });
    turns();
    $before = ['running' => count($started), 'accepted' => count($group)];
    $gate->close();
    await($producer);
    $group->all()->await();
    show(json_encode([$concurrency, $queueLimit]), $before, $started === range(0, 8));
}

$group = new TaskGroup(1, 1);
$group->spawn(after(...), 20, 'running');
$group->spawn(fn() => 'queued');
$cancelled = spawn(fn() => attempt('cancelled', fn() => $group->spawn(fn() => 'not added')));
spawn(fn() => attempt('closed', fn() => $group->spawn(fn() => 'not added')));
suspend();
$cancelled->cancel();
$group->close();
show('results', $group->all()->await());
?>
--EXPECTF--
[2,null]: {"running":2,"accepted":6} true
[2,1]: {"running":2,"accepted":3} true
[2,0]: {"running":2,"accepted":9} true
[null,null]: {"running":9,"accepted":9} true
cancelled: Async\AsyncCancellation(Coroutine cancelled)
closed: Async\AsyncException(%sclosed%s)
results: ["running","queued"]
