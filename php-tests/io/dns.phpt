--TEST--
Concurrent look-ups get their own answers, also beside abandoned ones and after a fork
--FILE--
<?php
use function Async\{await, spawn};

require __DIR__ . '/calls.inc';

$abandoned = array_map(fn($more) => spawn(gethostbyname(...), 'wait' . STALLED + $more), range(1, 30));
Async\delay(50);
array_map(fn($look_up) => $look_up->cancel(), $abandoned);

$start = now_ms();
$delays = array_merge(...array_fill(0, 10, [SLOW, BRIEF, 0]));
$look_ups = array_map(fn($ms) => spawn(fn() => [gethostbynamel("wait$ms"), gethostbyaddr(slow_address($ms))]), $delays);
show('own answers', array_map(await(...), $look_ups) === array_map(fn($ms) => [[slow_address($ms)], slow_name($ms)], $delays));
show('not behind the abandoned ones', now_ms() - $start < STALLED / 2);

// The abandoned look-ups are still running on their threads.
$listener = listen();
if (($child = pcntl_fork()) === 0) {
    fclose($listener);
    show('child', await(spawn(gethostbyname(...), 'wait0')), fgets(tell(connect_tls(), 'say 0 hello\n')));
    exit_child(7);
}
pcntl_waitpid($child, $status);
$client = spawn(fn() => fsockopen('localhost', parse_url(address_of($listener), PHP_URL_PORT)));
show('parent', pcntl_wexitstatus($status), await(spawn(gethostbyname(...), 'wait' . SLOW)), stream_socket_accept($listener), await($client));
?>
--EXPECT--
own answers: true
not behind the abandoned ones: true
child: "127.9.9.1" "hello\n"
parent: 7 "127.9.9.3" stream stream
