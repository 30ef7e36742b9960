--TEST--
Unix stream and datagram sockets wait, also in a send to a full queue
--FILE--
<?php
use function Async\{spawn, suspend};

require_once __DIR__ . '/../support/report.inc';

$path = sys_get_temp_dir() . '/async-' . getmypid() . '.sock';
$server = stream_socket_server("unix://$path");
spawn(function () use ($server) {
    $client = stream_socket_accept($server);
    fwrite($client, strrev(fread($client, 100)));
});
suspend();
$client = stream_socket_client("unix://$path");
fwrite($client, 'abc');
show('stream', fread($client, 100));
unlink($path);

$server = stream_socket_server("udg://$path", flags: STREAM_SERVER_BIND);
$client = stream_socket_client("udg://$path");
unlink($path);
spawn(function () use ($client) {
    for ($n = 1; $n <= 2000; $n++) {
        stream_socket_sendto($client, str_pad($n, 1000));
    }
});
for ($n = 1, $inOrder = 0; $n <= 2000; $n++) {
    $inOrder += (int) stream_socket_recvfrom($server, 1000) === $n;
}
show('datagrams', $inOrder);
?>
--EXPECT--
stream: "cba"
datagrams: 2000
