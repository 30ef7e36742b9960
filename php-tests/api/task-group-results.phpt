--TEST--
A TaskGroup keeps every outcome by key, and a failing task leaves the others alone
--FILE--
<?php
use Async\TaskGroup;

require_once __DIR__ . '/helpers.inc';

function group(...$tasks)
{
    $group = new TaskGroup();
    foreach ($tasks as $key => $task) {
        $group->spawnWithKey($key, after(...), ...$task);
    }
    return $group;
}

$group = group(slow: [5, 'S'], bad: [1, new Exception('B')], fast: [3, 'F']);
$group->spawn(after(...), outcome: 'N', turns: 4);
attempt('race', fn() => $group->race()->await());
show('any', $group->any()->await(), $group->any()->await(), $group->isFinished(), $group->getResults());
show('all', $group->all()->catch(fn($error) => [$error::class, plain($error->getExceptions())])->await());
show('ignoring errors', $group->all(ignoreErrors: true)->await(), plain($group->getErrors()));
show('state', count($group), $group->isFinished(), $group->isClosed());
$group->close();
show('loop', plain(iterator_to_array($group)));

$failed = group([2, new Exception('X')], [1, new Exception('Y')]);
show('no success', $failed->any()->catch(fn($error) => count($error->getExceptions()))->await());
show('empty', group()->all()->await());
show('dropped', group([2, 'still runs'])->all()->await());

$group = group([2, 'R']);
$group->finally(fn($finished) => show('finally', $finished->getResults()));
$group->close();
$group->awaitCompletion();
turns();
$group->finally(fn() => print("at once\n"));
?>
--EXPECT--
race: Exception(B)
any: "F" "F" false {"fast":"F"}
all: ["Async\\CompositeException",["!B"]]
ignoring errors: {"slow":"S","fast":"F","0":"N"} {"bad":"!B"}
state: 4 true false
loop: {"slow":["S",null],"bad":[null,"!B"],"fast":["F",null],"0":["N",null]}
no success: 2
empty: []
dropped: ["still runs"]
finally: ["R"]
at once
