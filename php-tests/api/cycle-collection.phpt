--TEST--
A cycle through any of the classes is collected
--FILE--
<?php
use Async\{Channel, Future, FutureState, Pool, Scope, TaskGroup, TaskSet};
use function Async\{await_all, iterate};

require_once __DIR__ . '/helpers.inc';

$ended = function ($group, $owner) {
    $group->spawn(fn() => $owner);
    return $group;
};
$holders = [
    'channel value' => fn($owner) => [$channel = new Channel(1), $channel->send($owner)],
    'channel loop' => fn($owner) => [$channel = new Channel(1), $channel->send($owner), $items = (function () use ($channel) {
        foreach ($channel as $item) {
            yield;
        }
    })(), $items->current()],
    'channel future' => fn($owner) => [$channel = new Channel(2), $channel->send($owner), $channel->send($owner), $channel->recvAsync()->ignore()],
    'future value' => fn($owner) => Future::completed($owner)->ignore(),
    'future error' => fn($owner) => Future::failed(new class ($owner) extends Exception {
        public function __construct(public $owner)
        {
        }
    })->ignore(),
    'future state' => fn($owner) => [$state = new FutureState(), $state->ignore(), $state->complete($owner)],
    'future callback' => fn($owner) => [$state = new FutureState(), (new Future($state))->map(fn() => $owner)->ignore()],
    'pool hooks' => fn($owner) => new Pool($hook = fn() => $owner, $hook, $hook, $hook, $hook, min: 1, healthcheckInterval: 60000),
    'pool loan' => fn($owner) => [$pool = new Pool(fn() => $owner), $pool->acquire()],
    'group result' => fn($owner) => $ended(new TaskGroup(), $owner),
    'group future' => fn($owner) => $ended(new TaskGroup(), $owner)->all()->ignore(),
    'group callback' => fn($owner) => [$group = new TaskGroup(), $group->finally(fn() => $owner)],
    'set result' => fn($owner) => $ended(new TaskSet(scope: new Scope()), $owner),
    'combinator' => fn($owner) => await_all((fn() => yield later(1, $owner))()),
    'iterate' => fn($owner) => iterate([$owner], fn() => $owner),
];
$leaks = [];
foreach ($holders as $label => $hold) {
    $owner = new stdClass();
    [$owner->self, $owner->held, $weak] = [$owner, $hold($owner), WeakReference::create($owner)];
    turns();
    unset($owner);
    // A destructor may start callbacks, which hold their objects until they have run.
    for ($i = 0; $i < 3; $i++) {
        gc_collect_cycles();
        turns();
    }
    $weak->get() === null || $leaks[] = $label;
}
show('leaks', $leaks);
?>
--EXPECT--
leaks: []
