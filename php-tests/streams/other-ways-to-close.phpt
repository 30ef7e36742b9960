--TEST--
A stream survives pclose(), proc_close() and the collector while another coroutine waits on it
--EXTENSIONS--
pcntl
posix
--FILE--
<?php
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

function finish($name, $waiter)
{
    $reuse = array_map(fn($n) => str_repeat('A', 20 + $n % 220), range(0, 900));
    show($name, await($waiter));
}

$process = proc_open(['sleep', '0.1'], [1 => ['pipe', 'w']], $pipes);
$reader = spawn(fn() => fgets($pipes[1]));
suspend();
pcntl_signal(SIGUSR1, fn() => proc_close($process));
posix_kill(getmypid(), SIGUSR1);
pcntl_signal_dispatch();
finish('proc_close in a signal handler', $reader);

$cycle = new stdClass();
[$cycle->self, $cycle->process] = [$cycle, proc_open(['sleep', '0.1'], [1 => ['pipe', 'w']], $pipes)];
$reader = spawn(fn() => fgets($pipes[1]));
suspend();
unset($cycle);
gc_collect_cycles();
finish('process collected', $reader);

[$a, $b] = socket_pair();
$memory = fopen('php://memory', 'w+');
$copier = spawn(fn() => (int) stream_copy_to_stream($a, $memory));
suspend();
pclose($memory);
fwrite($b, 'abc');
finish('pclose of a target', $copier);

[$a, $b] = socket_pair();
stream_set_blocking($a, false);
while (fwrite($a, str_repeat('x', 8192)));
stream_set_blocking($a, true);
$filter = stream_filter_append($a, 'convert.base64-encode', STREAM_FILTER_WRITE);
fwrite($a, 'a');
$remover = spawn(fn() => is_bool(@stream_filter_remove($filter)));
suspend();
fclose($a);
unset($a);
finish('fclose under a flushing filter', $remover);

[$a, $b] = socket_pair();
$reader = spawn(fn() => fgets($a));
suspend();
attempt('new filter', fn() => stream_filter_append($a, 'string.toupper'));
fwrite($b, "data\n");
finish('its reader', $reader);
?>
--EXPECT--
proc_close in a signal handler: false
process collected: false
pclose of a target: 0
fclose under a flushing filter: true
new filter: Async\InputOutputException(Cannot add a filter while another coroutine is reading)
its reader: "data\n"
