--TEST--
An always-ready socket also yields to a coroutine whose timer fired before the loop began
--FILE--
<?php
use function Async\{delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

[$a, $b] = socket_pair();
$timer = spawn(delay(...), 1);
// Runs past that deadline, so the woken coroutine is queued behind main.
spawn(function () {
    for ($due = hrtime(true) + 10e6; hrtime(true) < $due;) {
    }
});
suspend();

for ($end = microtime(true) + 2; !$timer->isCompleted() && microtime(true) < $end;) {
    fwrite($a, 'x');
    fread($b, 1);
}
show('the timer got its turn', $timer->isCompleted());
?>
--EXPECT--
the timer got its turn: true
