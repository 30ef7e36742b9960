--TEST--
A cancelled scope takes no new work from outside by way of a group or a child scope
--FILE--
<?php
use Async\{Scope, TaskGroup};
use function Async\suspend;

require_once __DIR__ . '/helpers.inc';

$scope = new Scope();
$scope->spawn(until_cancelled(...), 'its own work');
suspend();
$scope->cancel();
foreach (['ending', 'closed'] as $phase) {
    attempt("group, $phase", fn() => (new TaskGroup(scope: $scope))->spawn(fn() => print("ran\n")));
    attempt("child, $phase", fn() => ($GLOBALS['child'] = Scope::inherit($scope))->spawn(fn() => print("ran\n")));
    turns();
}
?>
--EXPECTF--
group, ending: Async\AsyncException(%sclosed%s)
child, ending: Async\AsyncException(%sclosed%s)
its own work cleaned up
group, closed: Async\AsyncException(%sclosed%s)
child, closed: Async\AsyncException(%sclosed%s)
