--TEST--
Connections that end, fail or are cancelled leave no descriptor behind
--FILE--
<?php
use function Async\{await, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';
require_once __DIR__ . '/../support/resources.inc';

$server = listen();
$deaf = stream_socket_server('tcp://127.0.0.1:0', flags: STREAM_SERVER_BIND);
$round = function () use ($server, $deaf) {
    $client = spawn(fn() => fread(stream_socket_client(address_of($server)), 1));
    $accepted = stream_socket_accept($server);
    $client->cancel();
    fread($accepted, 1);
    await(spawn(fn() => @stream_socket_client(address_of($deaf))));
};
$round();
$before = count_descriptors();
for ($i = 0; $i < 100; $i++) {
    $round();
}
show('leaked', count_descriptors() - $before);
?>
--EXPECT--
leaked: 0
