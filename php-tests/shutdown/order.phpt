--TEST--
The script ends, then coroutines, shutdown functions and destructors, each with the work it spawned
--FILE--
<?php
use function Async\{await, delay, spawn};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/stand_ins.inc';

function later($text)
{
    spawn(function () use ($text) {
        delay(1);
        echo "$text\n";
    });
}

$global = new OnDestruct(function () {
    echo "destructor\n";
    later('spawned by the destructor');
});
register_shutdown_function(function () {
    echo 'shutdown function: ', await(spawn(fn() => delay(1) ?? 'may wait')), "\n";
    later('spawned by the shutdown function');
});
spawn(function () {
    delay(1);
    show('globals are alive', isset($GLOBALS['global']));
});
echo "main ends\n";
?>
--EXPECTF--
main ends
globals are alive: true
shutdown function: may wait
%r(spawned by the shutdown function\ndestructor|destructor\nspawned by the shutdown function)%r
spawned by the destructor
