--TEST--
A value that came for an await_* call that then failed stays in its channel
--FILE--
<?php
use Async\Channel;
use function Async\{await_all_or_fail, timeout};

require_once __DIR__ . '/helpers.inc';

[$ready, $silent] = [new Channel(1), new Channel(1)];
$ready->send('value');
attempt('wait', fn() => await_all_or_fail([$ready->recvAsync(), $silent->recvAsync()], timeout(1)));
show('left', drain($ready));
?>
--EXPECT--
wait: Async\OperationCanceledException(Operation has been cancelled)
left: ["value"]
