--TEST--
getAwaitingInfo() describes waits for sockets
--FILE--
<?php
use function Async\{graceful_shutdown, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

[$a, $b] = socket_pair();
stream_set_timeout($a, 120);
fill_send_buffer($a);
$all = [spawn(fread(...), $a, 1), spawn(fwrite(...), $a, 'x'), spawn(fwrite(...), $a, 'y')];
suspend();
foreach ($all as $coroutine) {
    $info = array_column($coroutine->getAwaitingInfo(), null, 'kind');
    $deadline = max(array_column($info, 'deadline'));
    unset($info['timer']);
    [['kind' => $kind, 'target' => $descriptor]] = array_values($info);
    show($kind, readlink("/proc/self/fd/$descriptor") === 'socket:[' . fstat($a)['ino'] . ']', (int) round(($deadline - time()) / 60));
}
graceful_shutdown();
?>
--EXPECT--
read: true 2
write: true 2
turn: true 2
