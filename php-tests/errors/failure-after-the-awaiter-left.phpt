--TEST--
A late failure is a warning after a timeout, and is not lost when the awaiter is cancelled
--FILE--
<?php
require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/child.inc';

run_php(<<<'PHP'
    $slow = spawn(function () use (&$go) {
        while (!$go) delay(1);
        throw new Exception('too late');
    });
    attempt('await', fn() => await($slow, timeout(1)));
    $go = true;
    PHP);
[$output] = capture_php(<<<'PHP'
    $work = spawn(function () use (&$awaiter) {
        suspend();
        spawn($awaiter->cancel(...))->asHiPriority();
        throw new Exception('failed as its awaiter was cancelled');
    });
    $awaiter = spawn(fn() => await($work));
    PHP);
show('reported', str_contains($output, 'failed as its awaiter was cancelled'));
?>
--EXPECTF--
await: Async\OperationCanceledException(Operation has been cancelled)
Warning: %stoo late%A
status 0
reported: true
