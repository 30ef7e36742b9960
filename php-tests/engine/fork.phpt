--TEST--
pcntl_fork() is refused while other coroutines live; otherwise parent and child each have a poller
--EXTENSIONS--
pcntl
--FILE--
<?php
use function Async\{await, delay, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$other = spawn(fn() => attempt('from a coroutine', pcntl_fork(...)));
attempt('beside an unstarted one', pcntl_fork(...));
await($other);

$server = listen();
attempt('waited on before the fork', fn() => await(spawn(fn() => @stream_socket_accept($server, 0.001))));
[$parentEnd, $childEnd] = socket_pair();
spawn(fwrite(...), $parentEnd, 'x');
fread($childEnd, 1);
$address = address_of($server);

$pid = pcntl_fork();
if ($pid === 0) {
    fclose($server);
    await(spawn(function () use ($childEnd, $address) {
        $word = fgets($childEnd);
        delay(5);
        fwrite(stream_socket_client($address), "child got $word");
    }));
    exit(7);
}
fclose($childEnd);
spawn(function () use ($parentEnd) {
    delay(5);
    fwrite($parentEnd, "hello\n");
});
echo fgets(stream_socket_accept($server, 10));
pcntl_waitpid($pid, $status);
show('status', pcntl_wexitstatus($status));
?>
--EXPECTF--
beside an unstarted one: Error(Cannot fork() %s)
from a coroutine: Error(Cannot fork() %s)
waited on before the fork: false
child got hello
status: 7
