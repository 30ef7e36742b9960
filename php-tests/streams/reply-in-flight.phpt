--TEST--
After a request whose read was cancelled or refused, other coroutines find the stream closed
--FILE--
<?php
use Async\AsyncCancellation;
use function Async\{await, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

function ask($stream, $question)
{
    try {
        return @fwrite($stream, "$question\n") ? @fgets($stream) : false;
    } catch (Async\InputOutputException) {
        return 'refused';
    }
}

[$client, $server] = socket_pair();
$asker = spawn('ask', $client, 'A');
suspend();
$asker->cancel();
suspend();
fwrite($server, "reply to A\n");
show('cancelled', await(spawn('ask', $client, 'B')), @fgets($client), feof($client));

[$client, $server] = socket_pair();
[$first, $second] = [spawn('ask', $client, 'A'), spawn('ask', $client, 'B')];
suspend();
fwrite($server, "reply to A\nreply to B\n");
show('refused', await($first), await($second));
show('the next one, with that reply in the buffer', await(spawn(fn() => @fgets($client))), await(spawn('ask', $client, 'C')));

[$client, $server] = socket_pair();
$patient = spawn(function () use ($client) {
    try {
        ask($client, 'A');
    } catch (AsyncCancellation) {
        return fgets($client);
    }
});
suspend();
$patient->cancel();
suspend();
fwrite($server, "reply to A\n");
show('the asker may still read it', await($patient));
?>
--EXPECT--
cancelled: false false true
refused: "reply to A\n" "refused"
the next one, with that reply in the buffer: false false
the asker may still read it: "reply to A\n"
