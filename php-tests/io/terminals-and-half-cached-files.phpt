--TEST--
A child's full terminal holds up only its writer, a shared one loses nothing, and a half-cached standard input is read in full
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/../support/report.inc';

$command = 'stty raw -echo; echo ready >&3; read go <&4; head -c 300000 | wc -c >&3';
$process = proc_open($command, [['pty'], 3 => ['pipe', 'w'], 4 => ['pipe', 'r']], $pipes);
fgets($pipes[3]);
$writer = spawn(fwrite(...), $pipes[0], str_repeat('x', 300_000));
delay(50);
show('still writing', !$writer->isCompleted());
fwrite($pipes[4], "go\n");
show('written', await($writer), (int) fgets($pipes[3]));

// Two processes share the mode of one terminal.
$code = 'Async\spawn(fn() => 1); for ($i = 0; $i < 3000; $i++) fwrite(STDOUT, str_repeat("x", 99));';
$writer = implode(' ', array_map(escapeshellarg(...), [PHP_BINARY, '-r', $code]));
$process = proc_open("$writer & $writer; wait", [1 => ['pty']], $pipes);
for ($count = 0; $bytes = @fread($pipes[1], 2048); usleep(100)) {
    $count += substr_count($bytes, 'x');
}
show('two writers', $count);

// dd drops all but the first page from the cache.
file_put_contents($path = tempnam(__DIR__, 'half'), str_repeat('x', 4096));
exec('dd status=none if=/dev/zero bs=4096 seek=1 count=63 oflag=direct conv=notrunc,fsync of=' . escapeshellarg($path));
$code = 'Async\spawn(fn() => 1); echo strlen(fread(STDIN, 8192));';
show('standard input', shell_exec(implode(' ', array_map(escapeshellarg(...), [PHP_BINARY, '-r', $code])) . ' <' . escapeshellarg($path)));
unlink($path);
?>
--EXPECT--
still writing: true
written: 300000 300000
two writers: 594000
standard input: "8192"
