--TEST--
A cancelled read leaves the bytes that had arrived for the next reader
--FILE--
<?php
use function Async\{spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$reads = ['fgets' => fgets(...), 'stream_get_line' => fn($s) => stream_get_line($s, 100, "\n")];
foreach ($reads as $name => $read) {
    [$a, $b] = socket_pair();
    fwrite($b, 'first half, ');
    $reader = spawn($read, $a);
    suspend();
    $reader->cancel();
    suspend();
    fwrite($b, "second half\n");
    show($name, fgets($a));
}

$reader = spawn(fread(...), $a, 100);
suspend();
fwrite($b, "came with the cancellation\n");
$reader->cancel();
suspend();
show('fread', fgets($a));
?>
--EXPECT--
fgets: "first half, second half\n"
stream_get_line: "first half, second half\n"
fread: "came with the cancellation\n"
