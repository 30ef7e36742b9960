--TEST--
Closing either stream of a waiting stream_copy_to_stream() ends the copy
--FILE--
<?php
use function Async\{await, spawn, suspend, timeout};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$memory = function () {
    fwrite($stream = fopen('php://temp', 'w+'), str_repeat('x', 100000));
    rewind($stream);
    return $stream;
};
foreach (['socket to socket, reading', 'socket to socket, writing', 'socket to temp', 'temp to socket', 'file to socket'] as $case) {
    foreach (['source', 'target'] as $victim) {
        [$source, $feeder] = socket_pair();
        [$target, $sink] = socket_pair();
        fill_send_buffer($target);
        match ($case) {
            'socket to socket, reading' => null,
            'socket to socket, writing' => fwrite($feeder, 'data'),
            'socket to temp' => $target = $memory(),
            'temp to socket' => $source = $memory(),
            'file to socket' => $source = fopen(__FILE__, 'r'),
        };
        $copy = spawn(fn() => @stream_copy_to_stream($source, $target));
        suspend();
        fclose($$victim);
        show("$case, $victim", (bool) await($copy, timeout(5000)));
    }
}
?>
--EXPECT--
socket to socket, reading, source: false
socket to socket, reading, target: false
socket to socket, writing, source: false
socket to socket, writing, target: false
socket to temp, source: false
socket to temp, target: false
temp to socket, source: false
temp to socket, target: false
file to socket, source: false
file to socket, target: false
