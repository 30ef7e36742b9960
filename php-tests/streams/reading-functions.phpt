--TEST--
Each reading function waits for data that comes in pieces
--FILE--
<?php
use function Async\{await, delay, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$readers = [
    'fgets' => fgets(...),
    'fgetc' => fgetc(...),
    'fread' => fn($s) => fread($s, 100),
    'stream_get_line' => fn($s) => stream_get_line($s, 100, "\n"),
    'stream_get_contents' => stream_get_contents(...),
    'fscanf' => fn($s) => fscanf($s, '%d,%d'),
    'fgetcsv' => fn($s) => fgetcsv($s, escape: ''),
    'peek' => fn($s) => stream_socket_recvfrom($s, 1, STREAM_PEEK) . stream_socket_recvfrom($s, 1),
    'filtered' => fn($s) => stream_filter_append($s, 'convert.base64-encode', STREAM_FILTER_READ) ? stream_get_contents($s) : null,
    'copy' => fn($s) => stream_copy_to_stream($s, fopen('php://memory', 'w')),
];
foreach ($readers as $name => $read) {
    [$a, $b] = tcp_pair();
    $reader = spawn($read, $a);
    foreach (['1,', "2\n", '3'] as $piece) {
        delay(2);
        fwrite($b, $piece);
    }
    fclose($b);
    show($name, await($reader));
}
?>
--EXPECTF--
fgets: "1,2\n"
fgetc: "1"
fread: "1,%S"
stream_get_line: "1,2"
stream_get_contents: "1,2\n3"
fscanf: [1,2]
fgetcsv: ["1","2"]
peek: "11"
filtered: "MSwyCjM="
copy: 5
