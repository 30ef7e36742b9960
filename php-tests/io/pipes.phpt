--TEST--
A pipe queues whole writes, loses nothing to a cancellation, and honours a timeout
--FILE--
<?php
use function Async\{await, spawn};

require __DIR__ . '/calls.inc';

$process = proc_open(['cat'], [['pipe', 'r'], ['pipe', 'w']], $pipes);
[$in, $out] = $pipes;

$parts = array_map(fn($letter) => str_repeat($letter, 300_000), ['a', 'b', 'c']);
$writers = array_map(fn($part) => spawn(fwrite(...), $in, $part), $parts);
show('whole writes', stream_get_contents($out, 900_000) === implode($parts), array_map(await(...), $writers));

fwrite($in, 'half ');
$reader = begin(fn() => fgets($out));
$reader->cancel();
outcome(fn() => await($reader));
fwrite($in, "a line\n");
show('after a cancelled read', fgets($out));

show('timeout', await(spawn(function () use ($out) {
    stream_set_timeout($out, 0, 20_000);
    return [fread($out, 10), stream_get_meta_data($out)['timed_out'], feof($out)];
})));
stream_set_timeout($out, 30);
fwrite($in, "later\n");
show('after it', fgets($out), stream_get_meta_data($out)['timed_out'], proc_close($process));

$path = new_fifo();
$reader = begin(fn() => file_get_contents($path));
show('FIFO, reader first', file_put_contents($path, $parts[0]), await($reader) === $parts[0]);
$writer = begin(fn() => file_put_contents($path, $parts[0]));
show('FIFO, writer first', file_get_contents($path) === $parts[0], await($writer));
$reader = begin(fn() => file_get_contents($path));
show('FIFO, nothing written', file_put_contents($path, ''), await($reader));
?>
--EXPECT--
whole writes: true [300000,300000,300000]
after a cancelled read: "half a line\n"
timeout: [false,true,false]
after it: "later\n" false 0
FIFO, reader first: 300000 true
FIFO, writer first: true 300000
FIFO, nothing written: 0 ""
