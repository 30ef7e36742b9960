--TEST--
A cancellation arrives at once and alone, and leaves no process or descriptor behind
--FILE--
<?php
use Async\AsyncCancellation;
use function Async\await;

require __DIR__ . '/calls.inc';

/** A look-up that was given up still has its socket, on a worker thread. */
function descriptors()
{
    preg_match_all('/ (\d+) \d+ [0-9a-f]{16} /', file_get_contents('/proc/net/udp'), $udp);
    $targets = array_map(fn($link) => (string) @readlink($link), glob('/proc/self/fd/*'));
    return array_diff(preg_grep('/^(socket|pipe):|pidfd|file-|ptmx/', $targets), array_map(fn($inode) => "socket:[$inode]", $udp[1]));
}

check_each_call(function ($prepare) {
    [$processes, $descriptors] = [processes(), descriptors()];
    $start = now_ms();
    $coroutine = begin($prepare(STALLED)->run);
    $coroutine->cancel($sent = new AsyncCancellation('enough'));
    $outcome = outcome(fn() => await($coroutine));
    if ($outcome !== $sent || $sent->getPrevious() !== null) {
        yield 'gave ' . describe($outcome);
    }
    unset($coroutine, $outcome, $sent);
    if (now_ms() - $start > STALLED / 2) {
        yield 'waited for its peer';
    }
    if ($left = processes_since($processes)) {
        yield 'left ' . implode(', ', $left);
    }
    if ($left = array_diff(descriptors(), $descriptors)) {
        yield 'left ' . implode(', ', $left);
    }
});
?>
--EXPECTF--
4%d calls
