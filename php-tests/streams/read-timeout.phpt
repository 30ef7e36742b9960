--TEST--
A read from a silent peer times out as in plain PHP, while others run
--FILE--
<?php
use function Async\spawn;

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

foreach (['tcp' => tcp_pair(), 'pair' => socket_pair()] as $kind => [$a, $b]) {
    stream_set_timeout($a, 0, 20000);
    $other = spawn(fn() => 1);
    $start = hrtime(true);
    show($kind, fread($a, 10), stream_get_meta_data($a)['timed_out'], feof($a));
    show('not early, others ran', hrtime(true) - $start >= 20e6, $other->isCompleted());
    stream_set_timeout($a, 10);
    spawn(fwrite(...), $b, 'late');
    show('afterwards', fread($a, 10), stream_get_meta_data($a)['timed_out']);
}
?>
--EXPECT--
tcp: false true false
not early, others ran: true true
afterwards: "late" false
pair: false true false
not early, others ran: true true
afterwards: "late" false
