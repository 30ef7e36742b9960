--TEST--
Coroutines that wait while unwinding keep their own exceptions
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/stand_ins.inc';

$all = array_map(fn($name) => spawn(function () use ($name) {
    try {
        (function () use ($name) {
            $guard = new OnDestruct(fn() => suspend());
            throw new Exception($name);
        })();
    } finally {
        suspend();
    }
}), ['a', 'b']);
foreach ($all as $coroutine) {
    attempt('outcome', fn() => await($coroutine));
    show('previous', $coroutine->getException()->getPrevious());
}
?>
--EXPECT--
outcome: Exception(a)
previous: null
outcome: Exception(b)
previous: null
