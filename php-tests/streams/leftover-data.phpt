--TEST--
Data left in the socket by a short read, and a close that came with it, are seen without a new event
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

foreach (['tcp' => tcp_pair(), 'pair' => socket_pair()] as $kind => [$a, $b]) {
    stream_set_read_buffer($a, 0);
    stream_set_timeout($a, 5);
    $reader = spawn(fn() => [fread($a, 2), fread($a, 2), fread($a, 100), fread($a, 100), feof($a)]);
    suspend();
    fwrite($b, 'aabbc');
    fclose($b);
    show($kind, await($reader), stream_get_meta_data($a)['timed_out']);
}

[$a, $b] = stream_socket_pair(STREAM_PF_UNIX, STREAM_SOCK_DGRAM, 0);
stream_set_timeout($a, 5);
$reader = spawn(fn() => [fread($a, 100), fread($a, 100), fread($a, 100)]);
suspend();
array_map(fn($word) => fwrite($b, $word), ['one', 'two', 'three']);
show('datagrams', await($reader));
?>
--EXPECT--
tcp: ["aa","bb","c","",true] false
pair: ["aa","bb","c","",true] false
datagrams: ["one","two","three"]
