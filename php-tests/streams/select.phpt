--TEST--
stream_select() waits, keeps keys, counts buffered data and times out
--FILE--
<?php
use function Async\{await, delay, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

function select($read, $write, $seconds, $microseconds = null)
{
    $except = null;
    $count = stream_select($read, $write, $except, $seconds, $microseconds);
    return [$count, array_keys($read ?? []), array_keys($write ?? [])];
}

[$a, $b] = socket_pair();
[$c, $d] = tcp_pair();
spawn(fwrite(...), $d, "one\ntwo\n");
show('woken', select(['quiet' => $a, 7 => $c], null, null));
show('still ready', select([$c, 'twice' => $c], null, 5)[1]);
fgets($c);
show('buffered', select(['quiet' => $a, 'buffered' => $c], null, 5));
fgets($c);
$start = hrtime(true);
show('timeout', select([$a, $c], null, 0, 20000), hrtime(true) - $start >= 20e6);
show('poll', select([$a], ['free' => $a], 0));

$pending = fill_send_buffer($a);
spawn(stream_get_contents(...), $b, $pending);
show('writable again', select(null, [$a], 5));

$server = listen();
$connecting = spawn(stream_socket_client(...), address_of($server));
show('listener', select([$server], null, 5));
show('file', select([fopen(__FILE__, 'r')], null, 5));

$both = [spawn('select', [$c], null, 5), spawn('select', [$c], null, 5)];
delay(1);
fclose($d);
show('two see the end', ...array_map(await(...), $both));
?>
--EXPECT--
woken: [1,[7],[]]
still ready: [0,"twice"]
buffered: [1,["buffered"],[]]
timeout: [0,[],[]] true
poll: [1,[],["free"]]
writable again: [1,[],[0]]
listener: [1,[0],[]]
file: [1,[0],[]]
two see the end: [1,[0],[]] [1,[0],[]]
