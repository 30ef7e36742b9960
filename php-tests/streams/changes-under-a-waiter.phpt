--TEST--
Shutting down, closing through ext/sockets or changing filters under a reader is safe
--EXTENSIONS--
sockets
--FILE--
<?php
use function Async\{await, spawn, suspend, timeout};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$changes = [
    'shutdown' => fn($a) => stream_socket_shutdown($a, STREAM_SHUT_RDWR),
    'socket_close' => fn($a) => socket_close(socket_import_stream($a)),
    'chunk size' => fn($a, $b) => [stream_set_chunk_size($a, 1 << 20), stream_set_read_buffer($a, 0), fwrite($b, "data\n")],
    'feof' => fn($a, $b) => [feof($a), fwrite($b, "data\n")],
];
foreach ($changes as $name => $change) {
    [$a, $b] = socket_pair();
    $reader = spawn(fn() => @fgets($a));
    suspend();
    $change($a, $b);
    show($name, await($reader, timeout(5000)));
}

[$a, $b] = socket_pair();
$filter = stream_filter_append($a, 'string.toupper', STREAM_FILTER_READ);
$reader = spawn(fn() => strtolower(fgets($a)));
suspend();
attempt('removing a filter', fn() => stream_filter_remove($filter));
fwrite($b, "data\n");
fclose($b);
show('its reader', await($reader, timeout(5000)));
?>
--EXPECT--
shutdown: false
socket_close: false
chunk size: "data\n"
feof: "data\n"
removing a filter: Async\InputOutputException(Cannot remove a filter while another coroutine is reading through it)
its reader: "data\n"
