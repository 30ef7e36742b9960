--TEST--
A large fread() from TCP takes what has come in one piece, and leaves the stream buffered
--FILE--
<?php
use function Async\{await, delay, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$company = spawn(delay(...), 60_000);
[$near, $far] = tcp_pair();
fwrite($far, ($data = random_bytes(20_000)) . "one\ntwo\n");
delay(20);
show('in one piece', fread($near, 20_000) === $data, ftell($near));
show('buffered again', fread($near, 1), stream_get_meta_data($near)['unread_bytes']);
fwrite($far, 'three');
for ($rest = ''; strlen($rest) < 12; $rest .= fread($near, 20_000));
show('buffered bytes come first', $rest);

$reader = spawn(fread(...), $near, 20_000);
delay(1);
$reader->cancel();
attempt('cancelled', fn() => await($reader));
fwrite($far, 'four');
show('still buffered', fread($near, 1), stream_get_meta_data($near)['unread_bytes'], fread($near, 3));

[$near, $far] = tcp_pair();
stream_set_chunk_size($near, 100);
fwrite($far, $data);
show('a chosen chunk size holds', strlen(fread($near, 20_000)));

[$near, $far] = tcp_pair();
$reader = spawn(fread(...), $near, 20_000);
delay(1);
fclose($near);
show('closed under it', await($reader));
$company->cancel();
?>
--EXPECTF--
in one piece: true 20000
buffered again: "o" 7
buffered bytes come first: "ne\ntwo\nthree"
cancelled: Async\AsyncCancellation(%s)
still buffered: "f" 3 "our"
a chosen chunk size holds: 100
closed under it: false
