--TEST--
disposeAfterTimeout() cancels later, and its timer does not outlive the work
--FILE--
<?php
use Async\Scope;
use function Async\{await, delay};

require_once __DIR__ . '/../support/report.inc';

$scope = new Scope();
$slow = $scope->spawn(delay(...), 60000);
$scope->disposeAfterTimeout(20);
show('not yet', $scope->isCancelled());
attempt('later', fn() => await($slow));

$quick = new Scope();
$quick->spawn(fn() => print "quick work\n");
$quick->disposeAfterTimeout(3600000);
?>
--EXPECT--
not yet: false
later: Async\AsyncCancellation(Scope has been disposed due to timeout)
quick work
