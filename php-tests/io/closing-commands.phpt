--TEST--
Closing a command under a waiting coroutine wakes it, and gives the exit status
--FILE--
<?php
use function Async\{await, spawn};

require __DIR__ . '/calls.inc';

$before = processes();
$command = shell_sleep(2 * SLOW) . '; exit 3';

$pipe = popen($command, 'r');
$reader = begin(fn() => fgets($pipe));
show('pclose under a reader', pclose($pipe), await($reader));

$pipe = popen($command, 'w');
$writer = begin(fn() => @fwrite($pipe, str_repeat('x', FLOOD)) < FLOOD);
show('pclose under a writer', pclose($pipe), await($writer));

$pipe = popen($command, 'r');
$reader = begin(fn() => fgets($pipe));
show('fclose under a reader', fclose($pipe), await($reader));

$process = proc_open($command, [1 => ['pipe', 'w']], $pipes);
$reader = begin(fn() => fgets($pipes[1]));
show('proc_close under a reader', proc_close($process), await($reader));

$process = proc_open($command, [1 => ['pipe', 'w']], $pipes);
$reader = begin(fn() => fgets($pipes[1]));
$pid = proc_get_status($process)['pid'];
unset($process);
show('process dropped under a reader', await($reader), pcntl_waitpid($pid, $status) === $pid);

$process = proc_open($command, [], $pipes);
$closer = begin(fn() => proc_close($process));
show('two proc_close', outcome(fn() => proc_close($process))::class, await($closer));

$pipe = popen($command, 'r');
$closer = begin(fn() => pclose($pipe));
show('two pclose', outcome(fn() => pclose($pipe))::class, await($closer));

// Each call must report its own command's status, though PHP passes it through one global.
$closers = array_map(fn($code) => spawn(fn() => proc_close(proc_open(shell_sleep(50 - 10 * $code) . "; exit $code", [], $pipes))), range(1, 4));
$dropper = spawn(fn() => proc_get_status(proc_open(['sleep', '0.2'], [], $pipes))['pid']);
show('a drop does not wait beside a close', posix_kill($pid = await($dropper), SIGKILL), pcntl_waitpid($pid, $status) === $pid);
show('statuses', array_map(await(...), $closers));
show('left', processes_since($before));
?>
--EXPECT--
pclose under a reader: 3 false
pclose under a writer: 3 true
fclose under a reader: true false
proc_close under a reader: 3 false
process dropped under a reader: false true
two proc_close: "TypeError" 3
two pclose: "TypeError" 3
a drop does not wait beside a close: true true
statuses: [1,2,3,4]
left: []
