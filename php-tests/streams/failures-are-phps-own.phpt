--TEST--
Ordinary failures and timeouts give the same values, flags and warnings as outside the runtime
--FILE--
<?php
use function Async\{await, delay, graceful_shutdown, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/child.inc';

$scenarios = <<<'PHP'
    function scenarios() {
        $flags = fn($s) => array_intersect_key(stream_get_meta_data($s), ['timed_out' => 1, 'eof' => 1, 'blocked' => 1]);
        // A bound socket that does not listen keeps the port ours.
        $deaf = stream_socket_server('tcp://127.0.0.1:0', flags: STREAM_SERVER_BIND);
        show('refused', stream_socket_client(address_of($deaf), $code, $text), $code, $text);
        $server = listen();
        show('accept', stream_socket_accept($server, 0.01), stream_socket_accept($server, 0));
        show('read from a listener', stream_set_timeout($server, 0, 1000), fread($server, 1));
        foreach ([tcp_pair(), socket_pair()] as [$a, $b]) {
            show('accept on a connection', stream_socket_accept($a, 0.001));
            stream_set_timeout($a, 0, 10000);
            fwrite($b, 'partial');
            show('line', fgets($a), $flags($a));
            show('contents', stream_get_contents($a), $flags($a));
            stream_set_timeout($a, 0);
            show('zero timeout', fread($a, 1), $flags($a));
            stream_set_blocking($a, false);
            show('non-blocking', fread($a, 1), fgets($a), stream_socket_recvfrom($a, 1), $flags($a));
            stream_set_blocking($a, true);
            stream_set_timeout($a, 5);
            fclose($b);
            show('closed by the peer', fread($a, 1), feof($a), $flags($a));
        }
        [$a, $b] = socket_pair();
        fill_send_buffer($a);
        stream_set_timeout($a, 0, 10000);
        show('write timeout', fwrite($a, 'x'), $flags($a));
        fclose($b);
        show('reset', fread($a, 1), $flags($a));
        show('broken pipe', fwrite($a, 'x'), stream_socket_sendto($a, 'x'), $flags($a));
    }
    PHP;
$lines = fn($call) => explode("\n", preg_replace('/127.0.0.1:\d+/', 'address', capture_php($scenarios . $call)[0]));
$stock = $lines('scenarios();');
$ours = $lines('spawn(fn() => delay(60000)); await(spawn("scenarios")); graceful_shutdown();');
show('ran to the end', count(preg_grep('/^broken pipe/', $stock)));
show('only outside', array_values(array_diff($stock, $ours)));
show('only inside', array_values(array_diff($ours, $stock)));
show('same', $stock === $ours);
?>
--EXPECT--
ran to the end: 1
only outside: []
only inside: []
same: true
