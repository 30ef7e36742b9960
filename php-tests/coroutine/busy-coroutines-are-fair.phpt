--TEST--
Busy coroutines do not hold back a timer or a socket
--FILE--
<?php
use function Async\{await, delay, spawn, suspend};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/sockets.inc';

$loops = [
    'suspend' => suspend(...),
    'delay(0)' => fn() => delay(0),
    'spawn and await' => fn() => await(spawn(fn() => 1)),
    'usleep(0)' => fn() => usleep(0),
];
foreach ($loops as $name => $step) {
    [$a, $b] = socket_pair();
    spawn(function () use ($a) {
        delay(2);
        fwrite($a, 'x');
    });
    $reader = spawn(fread(...), $b, 1);
    for ($end = microtime(true) + 3; !$reader->isCompleted() && microtime(true) < $end;) {
        $step();
    }
    show($name, $reader->getResult());
}
?>
--EXPECT--
suspend: "x"
delay(0): "x"
spawn and await: "x"
usleep(0): "x"
