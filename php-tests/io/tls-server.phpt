--TEST--
A TLS server and its clients run in one process, and a silent client holds up no other acceptor
--FILE--
<?php
use function Async\{await, spawn};

require __DIR__ . '/calls.inc';

$context = stream_context_create(['ssl' => ['local_cert' => 'server.pem']]);
$server = stream_socket_server('tls://127.0.0.1:0', context: $context);
$serve = function () use ($server) {
    while ($client = stream_socket_accept($server, -1)) {
        fwrite($client, strtoupper(fgets($client)));
    }
};
$acceptors = [spawn($serve), spawn($serve)];
$silent = stream_socket_client(address_of($server));

$ask = fn($word) => fgets(tell(stream_socket_client(address_of($server, 'tls'), context: tls_context()), $word));
show('answers', ...array_map(await(...), array_map(fn($word) => spawn($ask, $word), ['one', 'two', 'three'])));

foreach ($acceptors as $acceptor) {
    $acceptor->cancel();
    show('acceptor', outcome(fn() => await($acceptor))::class);
}
show('silent client', fread($silent, 1), feof($silent));
?>
--EXPECT--
answers: "ONE\n" "TWO\n" "THREE\n"
acceptor: "Async\\AsyncCancellation"
acceptor: "Async\\AsyncCancellation"
silent client: "" true
