--TEST--
With a TLS peer that does not read, a timed-out write spoils no other, and closing holds up nobody
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/calls.inc';

function tls_pair()
{
    $server = stream_socket_server('tls://127.0.0.1:0', context: stream_context_create(['ssl' => ['local_cert' => 'server.pem']]));
    $accepted = spawn(stream_socket_accept(...), $server);
    $pair = [stream_socket_client(address_of($server, 'tls'), context: tls_context()), await($accepted)];
    // This also takes the session tickets, which would make closing a reset.
    fwrite($pair[1], "hello\n") && fgets($pair[0]);
    return $pair;
}

[$near, $far] = tls_pair();
stream_set_timeout($near, 0, 100_000);
show('first writer is short', await(spawn(fn() => fwrite($near, str_repeat('a', 4 * FLOOD)))) < 4 * FLOOD);
$reader = spawn(fn() => @stream_get_contents($far));
show('second writer', await(spawn(fn() => @fwrite($near, str_repeat('b', 20_000)))));
fclose($near);
show('the peer got', count_chars(await($reader), 3));

[$near, $far] = tls_pair();
for (stream_set_blocking($near, false); fwrite($near, str_repeat('a', 16_000)) > 0;);
stream_set_blocking($near, true);
$closer = spawn(fclose(...), $near);
delay(20);
show('the peer can still read', strlen(@stream_get_contents($far)) > 0, await($closer));

$server = stream_socket_server('tcp://127.0.0.1:0', context: stream_context_create(['ssl' => ['local_cert' => 'server.pem']]));
$open = fn() => stream_socket_client(address_of($server), flags: STREAM_CLIENT_CONNECT | STREAM_CLIENT_PERSISTENT, context: tls_context());
[$near, $far] = [$open(), stream_socket_accept($server)];
$handshake = spawn(stream_socket_enable_crypto(...), $far, true, STREAM_CRYPTO_METHOD_TLS_SERVER);
start_tls($near) && await($handshake) && fwrite($far, "hello\n") && fgets($near);
for (stream_set_blocking($near, false); fwrite($near, str_repeat('a', 16_000)) > 0;);
stream_set_blocking($near, true);
$closer = spawn(fclose(...), $near);
delay(20);
$again = $open();
@stream_get_contents($far) && await($closer);
show('a persistent stream that is closing is not found again', fwrite($again, 'new'), fread(stream_socket_accept($server), 9));

[$near, $far] = tls_pair();
await(spawn(fwrite(...), $near, "before\n"));
if (($child = pcntl_fork()) === 0) {
    feof($near);
    pcntl_exec('/bin/sh', ['-c', 'exit 0']);
}
pcntl_waitpid($child, $status);
$reader = spawn(fgets(...), $near);
delay(20);
fwrite($far, "after a fork\n");
show('read', await($reader));
?>
--EXPECT--
first writer is short: true
second writer: false
the peer got: "a"
the peer can still read: true true
a persistent stream that is closing is not found again: 3 "new"
read: "after a fork\n"
