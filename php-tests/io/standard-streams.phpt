--TEST--
STDIN and STDOUT wait only their coroutine, and stay blocking for other processes
--FILE--
<?php
require __DIR__ . '/calls.inc';

// The child reports each step on descriptor 3, and we let it go on only after its other coroutine has run.
$child = <<<'CODE'
    $report = fopen('php://fd/3', 'w');
    foreach ([
        fn() => fgets(STDIN),
        fn() => fgets(fopen('php://stdin', 'r')),
        fn() => fwrite(STDOUT, str_repeat('x', 200000)),
        fn() => file_get_contents('php://stdin'),
    ] as $call) {
        $waiter = Async\spawn($call);
        Async\delay(20);
        $flags = exec('grep flags /proc/' . getmypid() . '/fdinfo/0');
        fwrite($report, (octdec(trim(substr($flags, 6))) & 04000 ? 'non-blocking' : 'blocking') . "\n");
        fwrite($report, json_encode(Async\await($waiter)) . "\n");
    }
    CODE;
$process = proc_open([...PHP_COMMAND, '-r', $child], [['pipe', 'r'], ['pipe', 'w'], 3 => ['pipe', 'w']], $pipes);
foreach ([
    'STDIN' => fn() => fwrite($pipes[0], "one\n"),
    'php://stdin' => fn() => fwrite($pipes[0], "two\n"),
    'STDOUT' => fn() => stream_get_contents($pipes[1], 200000),
    'to the end' => fn() => fwrite($pipes[0], 'rest') && fclose($pipes[0]),
] as $name => $release) {
    $mode = trim(fgets($pipes[3]));
    $release();
    echo "$name: $mode ", fgets($pipes[3]);
}
show('status', proc_close($process));
?>
--EXPECT--
STDIN: blocking "one\n"
php://stdin: blocking "two\n"
STDOUT: blocking 200000
to the end: blocking "rest"
status: 0
