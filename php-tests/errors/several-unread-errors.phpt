--TEST--
Each of several errors is reported, wherever it arose
--FILE--
<?php
use Async\Scope;
use function Async\spawn;

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/child.inc';

function reported($code)
{
    [$output, $status] = capture_php($code);
    preg_match_all('/Exception: (error \d+)/', $output, $found);
    show('errors, status', count(array_unique($found[1])), $status);
}

reported('for ($i = 0; $i < 40; $i++) $held[] = spawn(fn() => throw new Exception("error $i"));');
$failing_cleanup = <<<'PHP'
    $scope = new Scope();
    for ($i = 1; $i <= 3; $i++) {
        $scope->spawn(function () use ($i) {
            try { delay(60000); } finally { throw new Exception("error $i"); }
        });
    }
    suspend();
    PHP;
reported($failing_cleanup . 'throw new Exception("error 0");');
reported($failing_cleanup . '$scope->cancel();');
reported($failing_cleanup . '$scope->cancel(); $scope->awaitAfterCancellation();');
reported($failing_cleanup . '$scope->spawn(fn() => throw new Exception("error 0")); $scope->awaitCompletion();');
reported('$scope = new Scope(); foreach ([1, 2] as $i) $scope->finally(fn() => throw new Exception("error $i")); $scope->dispose();');
?>
--EXPECT--
errors, status: 40 255
errors, status: 4 255
errors, status: 3 255
errors, status: 3 255
errors, status: 4 255
errors, status: 2 255
