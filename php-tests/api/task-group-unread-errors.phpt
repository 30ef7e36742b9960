--TEST--
The error of a task is reported unless somebody has read it
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

function with_failure($class, $then)
{
    echo "$then\n";
    run_php("\$group = new Async\\$class(); \$group->spawn(fn() => 1); \$group->spawn(fn() => throw new Exception('task')); $then");
}

with_failure('TaskGroup', 'suspend(); $group->getResults();');
with_failure('TaskGroup', '$group->close(); $group->awaitCompletion(); unset($group);');
with_failure('TaskGroup', 'suspend(); $group->getErrors();');
with_failure('TaskGroup', '$group->suppressErrors();');
with_failure('TaskGroup', '$group->race()->await();');
with_failure('TaskSet', '$group->joinNext()->await();');
with_failure('TaskSet', '$group->joinAny()->await();');
?>
--EXPECT--
suspend(); $group->getResults();
Fatal error: Uncaught Exception: task
status 255
$group->close(); $group->awaitCompletion(); unset($group);
Fatal error: Uncaught Exception: task
status 255
suspend(); $group->getErrors();
status 0
$group->suppressErrors();
status 0
$group->race()->await();
status 0
$group->joinNext()->await();
Fatal error: Uncaught Exception: task
status 255
$group->joinAny()->await();
status 0
