--TEST--
Manual: the call stack of a coroutine
--FILE--
<?php
use function Async\{spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

function doSomething()
{
    suspend();
}

$coro = spawn(function () {
    doSomething();
});
show('before the start', $coro->getTrace());
suspend();
$trace = $coro->getTrace();
print_r(array_column($trace, 'function'));
?>
--EXPECTF--
before the start: null
Array
(
    [0] => Async\suspend
    [1] => doSomething
    [2] => {closure%S}
)
