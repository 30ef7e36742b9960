--TEST--
Every socket wait is cancelled without a warning, and the stream stays usable
--FILE--
<?php
use function Async\{spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

function cancel($name, $wait)
{
    $coroutine = spawn($wait);
    suspend();
    $coroutine->cancel();
    suspend();
    show($name, $coroutine->isCancelled(), $coroutine->getException()?->getPrevious());
}

[$a, $b] = socket_pair();
cancel('fread', fn() => fread($a, 1));
cancel('fgets', fn() => fgets($a));
cancel('stream_get_line', fn() => stream_get_line($a, 100, "\n"));
cancel('stream_get_contents', fn() => stream_get_contents($a));
cancel('recvfrom', fn() => stream_socket_recvfrom($a, 1));
cancel('copy', fn() => stream_copy_to_stream($a, fopen('php://memory', 'w')));
cancel('select', function () use ($a) {
    [$read, $none] = [[$a], null];
    stream_select($read, $none, $none, null);
});
spawn(fwrite(...), $b, "still readable\n");
show('afterwards', feof($a), stream_get_meta_data($a)['timed_out'], fgets($a));

$pending = fill_send_buffer($a);
cancel('fwrite', fn() => fwrite($a, 'lost'));
cancel('sendto', fn() => stream_socket_sendto($a, 'lost'));
spawn(fwrite(...), $a, "still writable\n");
show('afterwards', substr(fgets($b), $pending));

$server = listen();
cancel('accept', fn() => stream_socket_accept($server));
$client = spawn(stream_socket_client(...), address_of($server));
show('afterwards', stream_socket_accept($server));
?>
--EXPECT--
fread: true null
fgets: true null
stream_get_line: true null
stream_get_contents: true null
recvfrom: true null
copy: true null
select: true null
afterwards: false false "still readable\n"
fwrite: true null
sendto: true null
afterwards: "still writable\n"
accept: true null
afterwards: stream
