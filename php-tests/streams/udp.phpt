--TEST--
UDP sockets wait in recvfrom and fread, and stream_set_timeout() bounds both
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$server = stream_socket_server('udp://127.0.0.1:0', flags: STREAM_SERVER_BIND);
$echo = spawn(function () use ($server) {
    for ($i = 0; $i < 2; $i++) {
        $datagram = stream_socket_recvfrom($server, 100, 0, $peer);
        stream_socket_sendto($server, strrev($datagram), 0, $peer);
    }
});
$client = stream_socket_client(address_of($server, 'udp'));
await(spawn(function () use ($client, $server) {
    fwrite($client, 'abc');
    show('fread', fread($client, 100));
    stream_socket_sendto($client, 'xyz');
    show('recvfrom', stream_socket_recvfrom($client, 100, 0, $peer), "udp://$peer" === address_of($server, 'udp'));

    stream_set_timeout($client, 0, 20000);
    show('fread', fread($client, 100), stream_get_meta_data($client)['timed_out']);
    show('recvfrom', stream_socket_recvfrom($client, 100), stream_get_meta_data($client)['timed_out']);
}));
?>
--EXPECT--
fread: "cba"
recvfrom: "zyx" true
fread: false true
recvfrom: false true
