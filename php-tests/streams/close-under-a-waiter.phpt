--TEST--
Closing a stream wakes its waiter with failure, and it sees nothing of the next socket with that number
--FILE--
<?php
use function Async\{await, spawn, suspend, timeout};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

function close_under($name, $stream, $wait)
{
    $waiter = spawn(function () use ($wait, $stream) {
        try {
            return @$wait($stream) ? 'succeeded' : 'failed';
        } catch (Error | Exception) {
            return 'failed';
        }
    });
    suspend();
    $wasWaiting = !$waiter->isCompleted();
    fclose($stream);
    [$a, $b] = socket_pair();
    fwrite($a, 'new');
    fwrite($b, 'new');
    show($name, $wasWaiting, await($waiter, timeout(5000)), is_resource($stream), fread($a, 100) . fread($b, 100));
}

$reads = [
    'fread' => fn($s) => fread($s, 100),
    'fgets' => fgets(...),
    'stream_get_line' => fn($s) => stream_get_line($s, 100, "\n"),
    'stream_get_contents' => stream_get_contents(...),
    'recvfrom' => fn($s) => stream_socket_recvfrom($s, 100),
    'filtered' => fn($s) => stream_filter_append($s, 'string.rot13') ? fread($s, 100) : null,
    'select' => function ($s) {
        [$read, $none] = [[$s], null];
        return stream_select($read, $none, $none, null);
    },
];
foreach ($reads as $name => $read) {
    [$stream, $peer] = tcp_pair();
    close_under($name, $stream, $read);
}
foreach (['fwrite', 'stream_socket_sendto'] as $write) {
    [$stream, $peer] = socket_pair();
    fill_send_buffer($stream);
    close_under($write, $stream, fn($s) => $write($s, 'old') > 0);
}
close_under('accept', listen(), stream_socket_accept(...));
?>
--EXPECT--
fread: true "failed" false "newnew"
fgets: true "failed" false "newnew"
stream_get_line: true "failed" false "newnew"
stream_get_contents: true "failed" false "newnew"
recvfrom: true "failed" false "newnew"
filtered: true "failed" false "newnew"
select: true "failed" false "newnew"
fwrite: true "failed" false "newnew"
stream_socket_sendto: true "failed" false "newnew"
accept: true "failed" false "newnew"
