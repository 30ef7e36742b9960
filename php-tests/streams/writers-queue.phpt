--TEST--
Writers queue behind a whole fwrite() in arrival order, and a cancelled one leaves the queue
--FILE--
<?php
use function Async\{spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

[$a, $b] = socket_pair();
$writers = [];
foreach (['a' => 1 << 20, 'b' => 1, 'x' => 5, 'c' => 1 << 20, 'd' => 1] as $letter => $length) {
    $writers[$letter] = spawn(fwrite(...), $a, str_repeat($letter, $length));
}
suspend();
$writers['x']->cancel();
$writers['d']->finally(fn() => fclose($a));
$received = stream_get_contents($b);
show('whole and in order', $received === str_repeat('a', 1 << 20) . 'b' . str_repeat('c', 1 << 20) . 'd');
show('written', array_map(fn($writer) => $writer->getResult(), $writers));
?>
--EXPECT--
whole and in order: true
written: {"a":1048576,"b":1,"x":null,"c":1048576,"d":1}
