--TEST--
A TaskSet delivers each outcome once, and then forgets it
--FILE--
<?php
use Async\TaskSet;
use function Async\await_all_or_fail;

require_once __DIR__ . '/helpers.inc';

$set = new TaskSet();
array_map(fn($turns) => $set->spawn(after(...), $turns, "after $turns"), [6, 2, 4]);
show('two pending', await_all_or_fail([$set->joinNext(), $set->joinNext()]), count($set));
show('waited for', $set->joinAny()->await(), count($set));

$set->spawnWithKey('bad', after(...), 1, new Exception('B'));
$set->spawnWithKey('good', after(...), 3, 'G');
show('any skips a failure', $set->joinAny()->await(), count($set));
attempt('which stays', fn() => $set->joinNext()->await());

$set->spawnWithKey('good', after(...), 1, 'key reused');
show('all', $set->joinAll()->await(), $set->joinAll()->await());

$set->spawnWithKey('late', after(...), 5, 'L');
attempt('given up', fn() => $set->joinNext()->await(later(1, null)));
$set->joinNext()->cancel();
$set->close();
show('loop', iterator_to_array($set), iterator_to_array($set), count($set));
?>
--EXPECT--
two pending: ["after 2","after 4"] 1
waited for: "after 6" 0
any skips a failure: "G" 1
which stays: Exception(B)
all: {"good":"key reused"} []
given up: Async\OperationCanceledException(Operation has been cancelled)
loop: {"late":["L",null]} [] 0
