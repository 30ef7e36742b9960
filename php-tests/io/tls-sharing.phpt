--TEST--
A TLS stream reads and writes at once, queues whole writes, and survives a cancelled read
--FILE--
<?php
use function Async\{await, spawn};

require __DIR__ . '/calls.inc';

$stream = tell(connect_tls(), 'echo 0');
$parts = array_map(fn($letter) => str_repeat($letter, FLOOD), ['a', 'b', 'c']);
$reader = begin(fn() => stream_get_contents($stream, 3 * FLOOD));
$writers = array_map(fn($part) => spawn(fwrite(...), $stream, $part), $parts);
show('full duplex', array_map(await(...), $writers) === [FLOOD, FLOOD, FLOOD], await($reader) === implode($parts));

$stream = tell(connect_tls(), "say 0 first\nsay " . SLOW . ' half\n');
$reader = begin(fn() => fgets($stream));
$reader->cancel();
show('cancelled read', outcome(fn() => await($reader))::class, fgets($stream));

$stream = connect_tls();
$asker = begin(fn() => fgets(tell($stream, 'say ' . SLOW . ' for the asker\n')));
$asker->cancel();
show('reply in flight', outcome(fn() => await($asker))::class, fgets($stream), feof($stream));

$stream = tell(connect_tls(), 'echo ' . SLOW);
$writer = begin(fn() => fwrite($stream, str_repeat('x', 2 * FLOOD)));
// A writer that only gave way is between two records.
while ($writer->isQueued()) {
    Async\suspend();
}
$writer->cancel();
show('write cancelled in a record', outcome(fn() => await($writer))::class, @fwrite($stream, 'more'));

$stream = arrange('starttls ' . SLOW . ' server');
$upgrade = begin(fn() => start_tls($stream));
$upgrade->cancel();
show('cancelled handshake', outcome(fn() => await($upgrade))::class, @fwrite($stream, 'not in the clear'));
?>
--EXPECT--
full duplex: true true
cancelled read: "Async\\AsyncCancellation" "firsthalf\n"
reply in flight: "Async\\AsyncCancellation" false true
write cancelled in a record: "Async\\AsyncCancellation" false
cancelled handshake: "Async\\AsyncCancellation" false
