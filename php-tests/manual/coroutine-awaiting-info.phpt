--TEST--
Manual: what a coroutine waits for
--FILE--
<?php
use function Async\{spawn, suspend};

$coro = spawn(function () {
    Async\delay(5000);
});

suspend();

$info = $coro->getAwaitingInfo();
print_r($info);
$coro->cancel();
?>
--EXPECTF--
Array
(
    [0] => Array
        (
            [kind] => timer
            [target] =>%S
            [deadline] => %d%S
        )

)
