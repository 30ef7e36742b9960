--TEST--
The shutdown timeout ends busy loops, waits in finally and respawning, but not an ordinary drain
--FILE--
<?php
use function Async\{delay, protect, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/child.inc';
require_once __DIR__ . '/../support/sockets.inc';

$evasions = [
    'busy' => 'spawn(fn() => protect(function () { while (true) suspend(); }));',
    'waits in finally' => 'function hold() { try { delay(60000); } finally { hold(); } } spawn("hold");',
    'respawns' => 'function again() { try { delay(60000); } finally { spawn("again"); } } spawn("again");',
    'reads' => '[$a, $b] = socket_pair(); spawn(fn() => protect(fn() => fread($a, 1)));',
    'in a fiber' => 'spawn(fn() => (new Fiber(fn() => protect(fn() => delay(60000))))->start());',
    'in a finally handler' => 'spawn(delay(...), 60000)->finally(fn() => delay(60000));',
];
foreach ($evasions as $name => $code) {
    [$output, $status] = capture_php("ini_set('async.shutdown_timeout', '0.05'); $code suspend(); exit(3);");
    show($name, substr_count($output, 'outlasted'), $status);
}
run_php('spawn(function () { delay(100); echo "drained\n"; });', ['async.shutdown_timeout' => 0.01]);
?>
--EXPECT--
busy: 1 3
waits in finally: 1 3
respawns: 1 3
reads: 1 3
in a fiber: 1 3
in a finally handler: 1 3
drained
status 0
