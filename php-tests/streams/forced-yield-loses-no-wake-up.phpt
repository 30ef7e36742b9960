--TEST--
A read that first gives way to other coroutines still sees the data that had arrived
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$all = array_map(fn($ends) => spawn(function () use ($ends) {
    [$a, $b] = $ends;
    stream_set_timeout($a, 3);
    spawn(fwrite(...), $b, 'x');
    fread($a, 100);
    for ($round = 0; $round < 300; $round++) {
        fwrite($b, 'x');
        // Long enough for the coroutines together to use up many turns.
        for ($due = hrtime(true) + 30000; hrtime(true) < $due;) {
        }
        $start = hrtime(true);
        if (fread($a, 100) !== 'x' || hrtime(true) - $start >= 3e9) {
            break;
        }
    }
    return $round;
}), array_map(tcp_pair(...), range(1, 20)));
show('prompt reads', array_sum(array_map(await(...), $all)));
?>
--EXPECT--
prompt reads: 6000
