--TEST--
Error handlers are per coroutine, and a child starts with its spawner's
--FILE--
<?php
use function Async\{await, spawn, suspend};

function handler($name) { return function ($type, $message) use ($name) { suspend(); echo "$name got $message\n"; }; }

set_error_handler(handler('main'));
$own = spawn(function () {
    set_error_handler(handler('own'));
    suspend();
    trigger_error('a');
    await(spawn(trigger_error(...), 'grandchild'));
    restore_error_handler();
    trigger_error('restored');
    set_error_handler(handler('left behind'));
});
$first = spawn(trigger_error(...), 'b');
$second = spawn(trigger_error(...), 'c, while the handler waits');
set_error_handler(handler('later'), E_USER_NOTICE);
await($own);
trigger_error('d');
await(spawn(trigger_error(...), 'outside the mask', E_USER_WARNING));
restore_error_handler();
restore_error_handler();
await(spawn(trigger_error(...), 'no handler'));
?>
--EXPECTF--
main got b
main got c, while the handler waits
own got a
own got grandchild
main got restored
later got d

Warning: outside the mask in %s on line %d

Notice: no handler in %s on line %d
