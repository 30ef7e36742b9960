--TEST--
After timers, DNS workers and a listener have been used, a forked child and its parent each do their own I/O
--EXTENSIONS--
pcntl
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/../io/sandbox.inc';
require __DIR__ . '/suite.inc';

function resolves_beside_a_timer()
{
    $lookUps = array_map(fn() => spawn(gethostbyname(...), slow_name(SLOW)), range(1, 3));
    delay(1);
    return !$lookUps[0]->isCompleted() && await_each($lookUps) === array_fill(0, 3, slow_address(SLOW));
}

$address = address_of($listener = listen());
show('before', resolves_beside_a_timer(), await(spawn(fn() => @stream_socket_accept($listener, 0.01))));
// Its worker thread is still in libc when the process forks.
cancel_while_waiting(fn() => gethostbyname(slow_name(STALLED)), 10);

if (($child = pcntl_fork()) === 0) {
    fclose($listener);
    $report = json_encode([resolves_beside_a_timer(), fgets(tell(connect_plain(), 'say 10 hello\n'))]);
    fwrite(stream_socket_client($address), $report);
    exit_child(7);
}
$report = spawn(fn() => stream_get_contents(stream_socket_accept($listener, 10)));
show('parent', resolves_beside_a_timer());
echo 'child: ', await($report), "\n";
pcntl_waitpid($child, $status);
show('its exit code', pcntl_wexitstatus($status));
?>
--EXPECT--
before: true false
parent: true
child: [true,"hello\n"]
its exit code: 7
