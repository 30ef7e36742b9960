--TEST--
Manual: the exception hierarchy
--FILE--
<?php
$names = [
    'AsyncCancellation', 'OperationCanceledException', 'DeadlockError', 'AsyncException',
    'ServiceUnavailableException', 'InputOutputException', 'DnsException', 'TimeoutException', 'PollException',
    'ChannelException', 'PoolException', 'CompositeException',
];
foreach ($names as $name) {
    echo implode(' < ', [$name, ...class_parents(new ("Async\\$name")())]), "\n";
}
?>
--EXPECT--
AsyncCancellation < Cancellation
OperationCanceledException < Async\AsyncCancellation < Cancellation
DeadlockError < Error
AsyncException < Exception
ServiceUnavailableException < Async\AsyncException < Exception
InputOutputException < Exception
DnsException < Exception
TimeoutException < Exception
PollException < Exception
ChannelException < Async\AsyncException < Exception
PoolException < Async\AsyncException < Exception
CompositeException < Exception
