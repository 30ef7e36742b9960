--TEST--
Cancelling a group reaches running tasks and what they spawned, and queued tasks never start
--FILE--
<?php
use Async\{AsyncCancellation, Scope, TaskGroup, TaskSet};
use function Async\{delay, spawn, suspend};

require_once __DIR__ . '/helpers.inc';

$ways = [
    'cancel' => fn($group) => $group->cancel(),
    'dispose' => fn($group) => $group->dispose(),
    'close, then cancel' => fn($group) => [$group->close(), $group->cancel()],
    'its scope' => fn($group, $scope) => $scope->cancel(),
];
foreach ($ways as $way => $stop) {
    foreach ([TaskGroup::class, TaskSet::class] as $class) {
        [$scope, $log] = [Scope::inherit(), new ArrayObject()];
        $linger = function ($name) use ($log) {
            try {
                delay(60000);
            } finally {
                $log[] = after(2, $name);
            }
        };
        $group = new $class(1, 0, $scope);
        $group->spawn(fn() => [spawn($linger, 'child'), $linger('task')]);
        $group->spawn(fn() => $log[] = 'queued task ran');
        $group->spawn(fn() => $log[] = 'queued task ran');
        turns();
        $stop($group, $scope);
        $early = $group->isFinished();
        $errors = array_map(fn($outcome) => $outcome[1] instanceof AsyncCancellation, iterator_to_array($group));
        $group->awaitCompletion();
        turns();
        $lines[$class] = json_encode([$early, $group->isClosed(), $group->isFinished(), $errors, (array) $log]);
    }
    echo "$way: ", implode(' or ', array_unique($lines)), "\n";
}

$group = new TaskGroup();
$group->spawn(until_cancelled(...), 'a task');
suspend();
$all = $group->all();
$group->cancel(new AsyncCancellation('enough'));
attempt('all', $all->await(...));
?>
--EXPECT--
cancel: [false,true,true,[true,true,true],["task","child"]]
dispose: [false,true,true,[true,true,true],["task","child"]]
close, then cancel: [false,true,true,[true,true,true],["task","child"]]
its scope: [false,true,true,[true,true,true],["task","child"]]
a task cleaned up
all: Async\AsyncCancellation(enough)
